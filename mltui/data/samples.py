"""The data sets that ship with mltui. sample_data/SOURCES.md gives their credits."""

from pathlib import Path

from mltui.contract.lessons import Sample

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package, and a checkout holds it beside the package.
_FOLDER = next(f for root in (_PACKAGE, _PACKAGE.parent) if (f := root / "sample_data").is_dir())

_REGRESSION = (
    ("house_prices", "sale_price_usd", 2930, "House sales in Ames, Iowa"),
    ("auto_mpg", "mpg", 392, "Fuel economy of cars, 1970 to 1982"),
    ("concrete_strength", "strength_mpa", 1030, "Concrete mixes; strongly non-linear"),
    ("apartment_prices", "sale_price_10k_irr", 372, "Over a hundred correlated features"),
)
_CLASSIFICATION = (
    ("penguins", "species", 344, "Three species; some missing values"),
    ("heart_disease", "heart_disease", 303, "Diagnoses of Cleveland patients"),
    ("credit_risk", "credit_risk", 1000, "Good and bad German loans"),
    ("email_spam", "label", 4601, "Spam, from word frequencies"),
    ("car_evaluation", "evaluation", 1728, "An expert's rules for judging cars"),
    ("juice_purchases", "brand_bought", 1070, "Which brand a customer bought"),
    ("social_posts", "sentiment", 1787, "The mood of short posts, from raw text"),
)

SAMPLES = [
    Sample(name, _FOLDER / f"{name}.csv", target, task, rows, about)
    for task, entries in (("regression", _REGRESSION), ("classification", _CLASSIFICATION))
    for name, target, rows, about in entries
]
