"""What a model's tokens cost."""

import math
from datetime import UTC, datetime
from typing import NamedTuple

lazy import genai_prices

from askalign.errors import InputError

# Some providers charge more for every token of a long request, from a multiple of this size.
TIER_STEP = 8000


def tier_size(input_tokens: int) -> int:
    """A size of request that is priced like this one, and shared with many others."""
    return max(1, math.ceil(input_tokens / TIER_STEP)) * TIER_STEP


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
    def listed(cls, model: str, url: str, size: int = TIER_STEP) -> Price | None:
        """The list price at `size` input tokens, if the host and its model are known. Offline."""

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

        prompt = price(peak, input_tokens=size)

        def extra(kind: str) -> float:
            return (price(peak, input_tokens=size, **{kind: size}) - prompt) * 1e6 / size

        input, output = (prompt - fee) * 1e6 / size, extra("output_tokens")
        return cls(input, output, max(0.0, extra("cache_write_tokens")), fee) if input else None

    def of(self, usage: Usage) -> float:
        tokens = sum(rate * count for rate, count in zip(self[:3], usage, strict=True)) / 1e6
        return tokens + (self.fee if usage.input else 0.0)
