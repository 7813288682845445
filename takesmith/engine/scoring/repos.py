"""Where the style scorers and judges are published. Importing this loads no model code."""

from takesmith.engine.runtime.hub import Repo

VOICECLAP = Repo("laion/voiceclap-commercial", "4e0170bf9a7e29704dd3a26ca92855b3cdd8706c")
GENUINENESS = Repo(
    "laion/voiceclap-commercial-genuineness", "36526b2264d92c61b372248253de4270791f52ee"
)
BLEND = Repo(
    "laion/voiceclap-commercial-vocalburst-blend", "fe7086f447f1de2aeb0fbf78f02b99b9c5e5074a"
)
BURST_LOCATOR = Repo("laion/vocalburst-locator", "3e4a8392fe0c2ee56e375b6244b033c96110287c")
BURST_CLASSIFIER = Repo(
    "laion/vocal-burst-detector-commercial", "67bbf412eb85c49ba96548488461b693a7be7de3"
)
SPEAKER = Repo("speechbrain/spkrec-ecapa-voxceleb", "0f99f2d0ebe89ac095bcc5903c4dd8f72b367286")
EMOTION_ENCODER = Repo(
    "mkrausio/EmoWhisper-AnS-Small-v0.1", "e613edc6dfef73525a11faa84f1f94f10e5a1744"
)
# The study names no revision. These files hold only tensors, and the judge reports which it got.
EMOTION_HEADS = Repo("laion/Empathic-Insight-Voice-Small", "main")

EMOTIONS = tuple(
    """
    Affection Amusement Anger Astonishment_Surprise Awe Bitterness Concentration Confusion
    Contemplation Contempt Contentment Disappointment Disgust Distress Doubt Elation Embarrassment
    Emotional_Numbness Fatigue_Exhaustion Fear Helplessness Hope_Enthusiasm_Optimism
    Impatience_and_Irritability Infatuation Interest Intoxication_Altered_States_of_Consciousness
    Jealousy_and_Envy Longing Malevolence_Malice Pain Pleasure_Ecstasy Pride Relief Sadness
    Sexual_Lust Shame Sourness Teasing Thankfulness_Gratitude Triumph
    """.split()
)
