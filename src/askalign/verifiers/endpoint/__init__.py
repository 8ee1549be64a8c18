"""A model behind an OpenAI-compatible server, hosted or your own."""

from askalign.verifiers.endpoint.verifier import EndpointVerifier

__all__ = ["EndpointVerifier"]
