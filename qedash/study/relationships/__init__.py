"""Who edits alike, who edits more, and how sure that is. docs/relationships.md gives the methods."""

from qedash.study.relationships.agreement import observed_agreement, score_agreement
from qedash.study.relationships.importance import feature_importance
from qedash.study.relationships.labels import label_agreement
from qedash.study.relationships.matrix import correlations, dendrogram
from qedash.study.relationships.pair import compare_editors
from qedash.study.relationships.profiles import editor_profiles
from qedash.study.relationships.sharing import sharing_gains
from qedash.study.relationships.team import ALL_LANGUAGES, comparable, teams
from qedash.study.relationships.wording import camp_findings

__all__ = [
    "ALL_LANGUAGES",
    "camp_findings",
    "comparable",
    "compare_editors",
    "correlations",
    "dendrogram",
    "editor_profiles",
    "feature_importance",
    "label_agreement",
    "observed_agreement",
    "score_agreement",
    "sharing_gains",
    "teams",
]
