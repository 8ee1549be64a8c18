# Every key of version 1.
version: 1
tables:
  buyer:
    from: customers
    distinct: true
    columns:
      id: new_key(id)
      name:
        open: Which name?
        choices:
          short: left(name, 2)
          whole: name
        answer: short
      kind:
        from: sex
        proposed_by: openai:some-model
        values:
          F: female
          X: null
  sales:
    into: sale
    from: orders
    join:
      who:
        table: customers
        on: orders.customer_id = who.id
        optional: true
    where: as_number(sum, '1.234,56') > 0
    columns:
      buyer_id:
        from: customer_id
        references: buyer.id
      friend_id:
        from: left(who.name, 2)
        lookup: buyer.name
      currency:
        constant: EUR
