"""What a model's tokens cost."""

from __future__ import annotations

import math
from typing import NamedTuple

from askalign.errors import InputError


class Usage(NamedTuple):
    input: int
    # Reasoning included.
    output: int
    # The part of the input that was written to a prompt cache, which can cost extra.
    cache_write: int = 0


class Price(NamedTuple):
    """Dollars per million tokens, in the order of `Usage`."""

    input: float
    output: float
    cache_surcharge: float = 0.0

    @classmethod
    def stated(cls, input: float, output: float) -> Price:
        if not (0 <= input < math.inf and 0 <= output < math.inf):
            raise InputError(f"--price {input:g},{output:g}: give two amounts, neither negative")
        return cls(input, output)

    @classmethod
    def listed(cls, model: str, url: str) -> Price | None:
        """The list price, if both the host and its model are known. This works offline."""
        import genai_prices

        # A thousand tokens stay below the dearer tiers for long prompts, as our questions do.
        def rate(**tokens: int) -> float:
            usage = genai_prices.Usage(**tokens)
            found = genai_prices.calc_price(usage, model, provider_api_url=url)
            # An Azure deployment is named by its owner, so its name says nothing of its price.
            return 0.0 if found.provider.id == "azure" else float(found.total_price * 1000)

        try:
            input, output = rate(input_tokens=1000), rate(output_tokens=1000)
            cached = rate(input_tokens=1000, cache_write_tokens=1000)
        except LookupError:
            return None
        return cls(input, output, max(0.0, cached - input)) if input else None

    def of(self, usage: Usage) -> float:
        return sum(rate * tokens for rate, tokens in zip(self, usage, strict=True)) / 1e6
