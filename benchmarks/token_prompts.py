"""Print the prompts of the token decoders' benchmark: `token_prompts.py train|tune|test COUNT`.

They set a text LM one narrow task, as a speech LM has. No topic occurs in two parts.
"""

import itertools
import random
import sys

READERS = """a colleague, my manager, a customer, my neighbour, a supplier, my teacher, a client,
the team, my landlord, a friend, the committee, a new employee"""
AIMS = """ask about, thank them for help with, apologise for, remind them of, give an update on,
ask for feedback on"""
TOPICS = """the budget, the delayed order, the team meeting, the broken printer, the job interview,
the annual report, the garden party, the new website, the training course, the missing invoice,
the office move, the school play, the sales figures, the holiday schedule, the parking rules,
the charity run, the product launch, the roof repair, the book club, the travel plans,
the software update, the contract, the noisy renovation, the birthday dinner, the research project,
the safety inspection, the lost keys, the marketing plan, the wedding photos, the late payment,
the conference talk, the water leak, the customer survey, the music lesson, the delivery date,
the museum visit, the price increase, the fundraising event, the science fair, the rent,
the cancelled flight, the design draft, the summer camp, the tax forms, the power cut,
the football match, the grant application, the kitchen rota, the medical appointment,
the newsletter, the furniture order, the exam results, the retirement party, the security badge,
the art exhibition, the insurance claim, the recycling scheme, the weekly shift, the video call,
the library books, the car service, the yoga class, the hotel booking, the lunch menu,
the translation, the internship, the damaged parcel, the film night, the warranty, the floor plan,
the dog sitting, the election poster"""
PARTS = {"train": slice(0, 56), "tune": slice(56, 64), "test": slice(64, 72)}


def prompts(part: str, count: int) -> list[str]:
    readers, aims, topics = (" ".join(x.split()).split(", ") for x in (READERS, AIMS, TOPICS))
    choices = list(itertools.product(readers, aims, topics[PARTS[part]]))
    return [
        f"Write an email to {reader} to {aim} {topic}."
        for reader, aim, topic in random.Random(0).sample(choices, count)
    ]


if __name__ == "__main__":
    print(*prompts(sys.argv[1], int(sys.argv[2])), sep="\n")
