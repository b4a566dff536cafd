"""The data sets that ship with mltui. sample_data/SOURCES.md gives their credits."""

from pathlib import Path

from mltui.contract.lessons import Sample

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package, and a checkout holds it beside the package.
_FOLDER = next(f for root in (_PACKAGE, _PACKAGE.parent) if (f := root / "sample_data").is_dir())

_NUMBER, _CLASS = "regression", "classification"
_ENTRIES = (
    ("house_prices", "sale_price_usd", _NUMBER, 2930, "House sales in Ames, Iowa"),
    ("penguins", "species", _CLASS, 344, "Three species; some missing values"),
    ("auto_mpg", "mpg", _NUMBER, 392, "Fuel economy of cars, 1970 to 1982"),
    ("heart_disease", "heart_disease", _CLASS, 303, "Diagnoses of Cleveland patients"),
    ("credit_risk", "credit_risk", _CLASS, 1000, "Good and bad German loans"),
    ("concrete_strength", "strength_mpa", _NUMBER, 1030, "Concrete mixes; strongly non-linear"),
    ("apartment_prices", "sale_price_10k_irr", _NUMBER, 372, "Over 100 correlated features"),
    ("email_spam", "label", _CLASS, 4601, "Spam, from word frequencies"),
    ("car_evaluation", "evaluation", _CLASS, 1728, "An expert's rules for judging cars"),
    ("juice_purchases", "brand_bought", _CLASS, 1070, "Which brand a customer bought"),
    ("social_posts", "sentiment", _CLASS, 1787, "The mood of short posts, from raw text"),
)

SAMPLES = [
    Sample(name, _FOLDER / f"{name}.csv", target, task, rows, about)
    for name, target, task, rows, about in _ENTRIES
]
