"""Times `isogloss.api.measure` on a loaded model: by default XLM-R, in the default study's languages."""

import argparse
import resource
import time

from transformers import AutoConfig, AutoTokenizer

from isogloss.model.architecture import model_class


def processor_seconds() -> float:
    """Of this process, and of all that it has waited for."""
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--languages", default="en,de,nl,sv,fr,es,it,pt")
    parser.add_argument("--words", default="single")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--calls", type=int, default=3)
    arguments = parser.parse_args()
    model = model_class(AutoConfig.from_pretrained(arguments.model)).from_pretrained(arguments.model)
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    for call in range(1, arguments.calls + 1):
        clock, used = time.perf_counter(), processor_seconds()
        from isogloss.api import measure  # a user's first call pays for this too

        found = measure(model, tokenizer, arguments.languages, words=arguments.words, cores=arguments.cores)
        seconds, used = time.perf_counter() - clock, processor_seconds() - used
        print(f"call {call}: {seconds:.1f} s on the clock, {used:.1f} s of processor time", flush=True)
    print(found)


if __name__ == "__main__":
    main()
