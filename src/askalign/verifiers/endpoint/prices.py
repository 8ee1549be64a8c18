"""What a model's tokens cost."""

import math
from datetime import UTC, datetime
from typing import NamedTuple

lazy import genai_prices

from askalign.errors import InputError


class Usage(NamedTuple):
    input: int
    # Reasoning included.
    output: int
    # The part of the input that was written to a prompt cache, which can cost extra.
    cache_write: int = 0


class Price(NamedTuple):
    """Dollars per million tokens, in the order of `Usage`, and then per request."""

    input: float
    output: float
    cache_surcharge: float = 0.0
    fee: float = 0.0

    @classmethod
    def stated(cls, input: float, output: float) -> Price:
        if not (0 <= input < math.inf and 0 <= output < math.inf):
            raise InputError(f"--price {input:g},{output:g}: give two amounts, neither negative")
        return cls(input, output)

    @classmethod
    def listed(cls, model: str, url: str) -> Price | None:
        """The list price, if both the host and its model are known. This works offline."""

        def price(hour: int, **tokens: int) -> float:
            found = genai_prices.calc_price(
                genai_prices.Usage(**tokens),
                model,
                provider_api_url=url,
                genai_request_timestamp=datetime.now(UTC).replace(hour=hour),
            )
            # An Azure deployment is named by its owner, so its name says nothing of its price.
            return 0.0 if found.provider.id == "azure" else float(found.total_price)

        try:
            # A run can outlast an off-peak discount.
            peak = max(range(24), key=lambda hour: price(hour, input_tokens=1000))
        except LookupError:
            return None
        fee = price(peak)

        # A thousand tokens stay below the dearer tiers for long prompts, as our questions do.
        def rate(**tokens: int) -> float:
            return (price(peak, **tokens) - fee) * 1000

        input, output = rate(input_tokens=1000), rate(output_tokens=1000)
        cached = rate(input_tokens=1000, cache_write_tokens=1000)
        return cls(input, output, max(0.0, cached - input), fee) if input else None

    def of(self, usage: Usage) -> float:
        tokens = sum(rate * count for rate, count in zip(self[:3], usage, strict=True)) / 1e6
        return tokens + (self.fee if usage.input else 0.0)
