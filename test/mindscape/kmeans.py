"""Compares the mindscape's territories with scikit-learn's k-means.

Reads {"vectors", "topics", "territories"}, where territory 0 is liminal, and
prints each method's adjusted mutual information with the planted topics.
"""

import json
import sys

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score as score

scores = []
for case in json.load(sys.stdin):
    topics, ours = np.array(case["topics"]), np.array(case["territories"])
    assigned = ours != 0
    kmeans = KMeans(len(set(ours[assigned])), n_init=3, random_state=0)
    theirs = kmeans.fit_predict(np.array(case["vectors"], dtype=np.float32))
    scores.append(
        {
            "ours": score(topics[assigned], ours[assigned]),
            "theirs": score(topics[assigned], theirs[assigned]),
            "oursOfAll": score(topics, ours),
            "theirsOfAll": score(topics, theirs),
        }
    )
json.dump(scores, sys.stdout)
