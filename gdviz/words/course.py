"""What lessons and homework say, apart from their own text."""

PREDICT, ANSWER, OUTDATED = (
    "{place} · predict",
    "{place} · {title}",
    "{title} · the answer for the run before you changed it",
)
PLACE, PLACE_IN_UNIT = "Lesson {index} of {count}", "{unit}, {index} of {count}"
YOUR_GUESS, CLICK_TO_GUESS = "your guess", "Click or tap the plot to answer."
THE_ANSWER = "answer: {number}"
RIGHT, WRONG, QUOTED = "You said {guess}, which is right.", "You said {guess}; it is {right}.", "“{choice}”"
CLOSE = "You said {guess}, which is close: it is {right}."
NOTHING_TO_GUESS = "There is no such question to answer just now."
IN_NUMPY = "The same run in NumPy"

MET, NOT_MET = "goal met", "not yet"
PRACTICE = (
    "Enter your ID for your own numbers, the goals you have met and a line to hand in. This is practice, not an exam."
)
SCORE = "You have met {met} of {count} goals. This is practice, not an exam."
HAND_IN, HAND_IN_EITHER = (
    "Your line to hand in",
    "Hand in this line, or this page's link. Each holds every goal that you have met.",
)
ENDS = {
    "converged": "The run converges.",
    "hovering": "The run hovers.",
    "stalled": "The run stalls.",
    "unfinished": "The run has not arrived.",
    "diverged": "The run diverges.",
}
WANTED = {
    "converged": "It must come to rest within 0.1% of the answer.",
    "hovering": "It must hover round the answer.",
    "stalled": "It must stop short of the answer.",
    "unfinished": "It must still be on its way at the end.",
    "diverged": "It must diverge.",
}
OTHER_CASE, NOT_NEAR = "The goal also asks for this: {wanted}.", "Its loss is not near enough to the best."
ABOVE_BEST = "The loss is {excess}% above the best, and the goal allows {most}%."
LOCKED = "In this exercise only these can be changed: {labels}."
NO_AUTO = "In this exercise {label} is yours to choose, so it cannot be left automatic."

# Marking.
MARK_COLUMNS = ("id", "total", "note")
NO_SUBMISSION = "There is no gdviz link or hand-in line in this row."
NO_ID_COLUMN = "No column of {file} holds the IDs that its lines were made for. Add one, or take out “{name}”."
NO_ID = "The row has no ID."
OTHER_ID = "It was made for the ID “{other}”, and was marked with this row's own numbers."
UNREADABLE = "{title}: {cause}"
NOT_AN_EXERCISE = "It answers a lesson {number}, which is not an exercise in this file."
NO_EXERCISES = "{file} has no lesson with a goal in it."
CANNOT_READ = "Cannot read {file}: {cause}"
KEY = "{title}\n  {question}\n  Numbers: {numbers}\n  One answer: {answer}\n  {why}\n  {address}\n"
NO_KEY = "{title}\n  {question}\n  Numbers: {numbers}\n  A search found no answer.\n"

# Mistakes in a lesson file.
WHERE = "{file}, part {part} of lesson {lesson}: {cause}"
NOT_TOML = "Cannot read {file} as UTF-8 TOML: {cause}"
BAD_TOML = "“{line}” is not valid TOML: {cause}.{hint}"
TOML_HINTS = {  # By a pattern in the line or the cause.
    r"=\s*\[?\s*[“”‘’]": ' Use straight quotes, as in "text".',
    r"=\s*(True|False|TRUE|FALSE)": " Write true and false in small letters.",
    "Cannot overwrite": " A key is given twice: is a [[lesson.then]] or [[lesson]] missing above it?",
}
BACKSLASH = "a backslash between double quotes is an escape. Type the letter itself, such as θ, or use 'single quotes'."
NEWER_FORMAT = "{file} has format {found}, and this gdviz reads formats 1 to {known}."
NO_LESSONS = "{file} has no [[lesson]] in it."
STRAY_TABLE = "write [[lesson]] for a lesson and [[lesson.then]] for a further part, not “{name}”."
STRAY_KEY = "{file} has “{name}” at its top, where only format and [[lesson]] belong."
UNKNOWN_KEY = "“{name}” is not one of {known}."
NEEDS_TEXT = 'it needs {key} = "…".'
WRONG_TYPE = "{key} must be {kind}, not {value!r}."
KINDS = {
    str: "text in quotes",
    bool: "true or false, without quotes",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
UNKNOWN_SETTING = "the link sets “{name}”, which that page does not have. It has {known}."
HOME_LINK = "the link must lead to a page, not to the home page."
UPLOAD_LINK = (
    'the link is to an upload, which nobody else has. Put the file beside this one, and add data = "its name".'
)
NOT_AMONG = "{key} has “{name}”, which is not one of {known}."
NOT_VARIED = "the question has {{{name}}}, but vary has no such setting."
VARIED_AND_CHANGED = "{name} is in both vary and change."
LATE_STOP = "stop is {stop:g}, but the run has only {steps:,} steps."
SAME_ID = "id {number} is already that of another lesson."
ONE_KIND_OF_GUESS = "a question takes only one of choices, number and click."
EMPTY_GOAL = "a goal needs a status, a case or above_best, and a list of what to change."
BAD_RANGE = "vary.{name} must be two numbers, or a list of texts."
LONG_EXERCISE = "an exercise needs a fixed number of steps in its link, at most {most:,}."
OUTSIDE_FOLDER = "data must be the name of a file in the same folder, and “{name}” is not."
FITS_NO_DATA = "it names “{name}”, but its link leads to a page that fits no data."
