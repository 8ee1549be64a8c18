"""Any encoder-decoder or chat model through PyTorch, on a GPU when there is one."""

from collections.abc import Sequence

lazy import torch
lazy import transformers

from askalign.errors import ModelError
from askalign.models.hub import revision
from askalign.models.language import LanguageModel, answer_tokens, clipped
from askalign.support.arrays import Floats
from askalign.support.extras import require


class TorchModel(LanguageModel):
    def __init__(self, model: str) -> None:
        require("torch", extra="torch", purpose=f"local:{model}", error=ModelError)
        gpu, commit = torch.cuda.is_available(), revision(model)
        try:
            self._seq2seq = transformers.AutoConfig.from_pretrained(
                model, revision=commit
            ).is_encoder_decoder
            kind = "AutoModelForSeq2SeqLM" if self._seq2seq else "AutoModelForCausalLM"
            # T5 overflows in float16; bfloat16 has float32's range.
            dtype = torch.bfloat16 if gpu else torch.float32
            loaded = getattr(transformers, kind).from_pretrained(
                model, revision=commit, dtype=dtype
            )
            self._model = loaded.to("cuda" if gpu else "cpu").eval()
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, revision=commit)
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"cannot load the model {model}: {str(error).splitlines()[0]} "
                "Check the name or folder, the memory and the connection to huggingface.co."
            ) from error
        self.yes, self.no = answer_tokens(self._tokenizer.backend_tokenizer)
        if not (self.yes and self.no):
            raise ModelError(f"{model} has no single token for yes and for no: use another model")
        self.batch = 64 if gpu else 8

    def tokens(self, prompt: str) -> list[int]:
        # Users' text must not be read as the model's control tokens.
        for special in self._tokenizer.added_tokens_decoder.values():
            if special.special:
                prompt = prompt.replace(special.content, " ".join(special.content))
        if self._seq2seq or not self._tokenizer.chat_template:
            return clipped(self._tokenizer(prompt)["input_ids"])
        chat = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=True,
        )
        return clipped(chat["input_ids"])

    def logits(self, inputs: Sequence[list[int]]) -> Floats:
        # A chat model answers at the last position, so its padding goes on the left.
        def padded(rows: Sequence[list[int]]) -> torch.Tensor:
            return torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(row) for row in rows],
                batch_first=True,
                padding_side="right" if self._seq2seq else "left",
            ).to(self._model.device)

        ids, mask = padded(inputs), padded([[1] * len(tokens) for tokens in inputs])
        if self._seq2seq:
            start = self._model.generation_config.decoder_start_token_id
            step = {"decoder_input_ids": torch.full_like(ids[:, :1], start)}
        else:
            step = {"position_ids": (mask.cumsum(1) - 1).clamp(min=0), "logits_to_keep": 1}
        with torch.inference_mode():
            output = self._model(input_ids=ids, attention_mask=mask, use_cache=False, **step)
        logits: Floats = output.logits[:, -1, self.yes + self.no].float().cpu().numpy()
        return logits
