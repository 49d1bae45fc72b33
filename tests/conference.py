"""A small made-up conference, with two venues and three years."""

from rag import Paper


def _paper(title, venue, year, authors, abstract):
    return Paper(title=title, venue=venue, year=year, authors=tuple(authors), abstract=abstract)


PAPERS = [
    _paper(
        "CacheFold: Evicting Attention Keys by Age and Use",
        "ICML",
        2024,
        ["Author Alpha", "Author Beta"],
        "Serving long prompts is limited by the memory that the key-value cache takes. We propose "
        "CacheFold, an eviction policy that drops the keys which were least attended to lately. "
        "It needs no retraining. On the LongRead benchmark, CacheFold cuts cache memory by 63% "
        "and outperforms StreamTrim. It was tuned on 8 A100 GPUs.",
    ),
    _paper(
        "StreamTrim: A Sliding Cache for Endless Text",
        "NeurIPS",
        2023,
        ["Author Beta"],
        "Language models fail once a text outgrows their key-value cache. We introduce StreamTrim, "
        "which keeps the first four tokens and a sliding window of recent ones. Experiments show "
        "that StreamTrim cuts cache memory by 41% on books.",
    ),
    _paper(
        "Tidepool: A Benchmark of Coral Photographs",
        "NeurIPS",
        2022,
        ["Author Gamma"],
        "Reef surveys are slow because divers must name every colony. We present Tidepool, a "
        "dataset of 8,400 underwater photographs covering 57 coral species. A classifier "
        "pre-trained on ImageNet 2012 reaches 71.5% accuracy, far below marine biologists [3].",
    ),
    _paper(
        "Federated Learning with Forgetful Clients",
        "NeurIPS",
        2023,
        ["Author Alpha"],
        "Federated learning (FL) suffers when clients drop out between rounds. We propose "
        "FedRecall, which replays each absent client's last update. FedRecall improves accuracy "
        "by 4.2 points on hospital records.",
    ),
    _paper(
        "Compressing Updates in Federated Learning",
        "ICML",
        2024,
        ["Author Alpha", "Author Delta"],
        "Uplink bandwidth is the bottleneck of federated learning. We design a sketch that sends "
        "only the signs of the largest gradients. It reduces traffic 30 times with no loss in "
        "accuracy.",
    ),
    _paper(
        "Fair Rewards for Phones that Train Together",
        "ICML",
        2024,
        ["Author Delta"],
        "Phones that join federated learning spend battery for no return. We develop an auction "
        "that pays each phone for its contribution. We prove that the auction is truthful in "
        "federated learning with selfish clients.",
    ),
    _paper(
        "Folding Laundry from Ten Demonstrations",
        "ICML",
        2023,
        ["Author Gamma"],
        "Robots struggle with cloth because it has no fixed shape. We introduce a policy that "
        "tracks the corners of a garment from a wrist camera. The robot folds 92% of unseen "
        "shirts after ten demonstrations.",
    ),
    _paper(
        "基于声音的蜂群健康监测",
        "NeurIPS",
        2022,
        ["作者甲"],
        "蜂群疾病难以及早发现。本文提出一种利用蜂箱录音判断蜂群健康的方法。实验表明，该方法的准确率达到89%。",
    ),
]
