CREATE TABLE product (
  sku            VARCHAR(12) PRIMARY KEY,  -- The supplier's article number
  title          TEXT NOT NULL,            -- Short description shown in the shop
  brand          TEXT,                     -- Who manufactures it
  barcode        CHAR(13),                 -- EAN or UPC
  cost_price     NUMERIC(8, 2) NOT NULL,   -- What we pay, net of tax
  list_price     NUMERIC(8, 2),            -- Recommended retail price
  weight_kg      NUMERIC(6, 2),
  colour         TEXT,
  stock          INTEGER,                  -- Quantity that the supplier holds
  min_order      INTEGER,                  -- Minimum order quantity
  delivery_days  INTEGER,                  -- From order to arrival
  made_in        CHAR(2),                  -- Country of origin
  shelf          TEXT                      -- Our own warehouse location
);
