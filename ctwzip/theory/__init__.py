"""Sequential prediction under log loss: predictors, their regret, and the codes that they define.

Symbols are the integers 0 to k - 1, or the labels given in place of k. Sequences are oldest first, contexts
are most recent first, and losses are in nats. The names in `__all__` are public; their modules are not.
"""

from ctwzip.theory.checks import TooLargeError
from ctwzip.theory.inference.chains import entropy_rate
from ctwzip.theory.inference.changes import segment
from ctwzip.theory.inference.directed import DirectedInformation, directed_information
from ctwzip.theory.inference.entropy import EntropyPosterior, entropy_posterior
from ctwzip.theory.inference.scoring import Score, Stretch, score, surprising_stretches
from ctwzip.theory.inference.segmentation import Segmentation
from ctwzip.theory.predictors.arithmetic import MismatchError, decode, encode
from ctwzip.theory.predictors.base import Predictor, log_loss, log_losses, probability, sample
from ctwzip.theory.predictors.codes import kraft_sum, shannon_fano_code, shannon_fano_lengths
from ctwzip.theory.predictors.dirichlet import KT, Dirichlet, Laplace
from ctwzip.theory.predictors.experts import IID, MarkovChain, TreeSource
from ctwzip.theory.predictors.mixture import BayesMixture
from ctwzip.theory.regrets.bounds import (
    ctw_bound,
    gradient_descent_bound,
    kt_bound,
    kt_worst_regret,
    laplace_bound,
    markov_bound,
    mixture_bound,
    newton_step_bound,
)
from ctwzip.theory.regrets.hindsight import Fit, best_expert, best_iid, best_markov, best_tree, regret
from ctwzip.theory.regrets.jeffreys import Family, JeffreysMixture, fisher_integral
from ctwzip.theory.regrets.joints import FiniteNML, JointForecaster, joint
from ctwzip.theory.regrets.logistic import LogisticGD, LogisticONS, best_logistic
from ctwzip.theory.regrets.minimax import (
    asymptotic_bernoulli_regret,
    asymptotic_markov_regret,
    asymptotic_minimax_regret,
    categorical_log_integral,
    fisher_expansion,
    markov_minimax_regret,
    minimax_regret,
)
from ctwzip.theory.regrets.nml import NML
from ctwzip.theory.trees.ctw import CTW, Markov
from ctwzip.theory.trees.storage import load, save
from ctwzip.theory.trees.tree import Tree, count_trees

__all__ = [
    "CTW",
    "IID",
    "KT",
    "NML",
    "BayesMixture",
    "DirectedInformation",
    "Dirichlet",
    "EntropyPosterior",
    "Family",
    "FiniteNML",
    "Fit",
    "JeffreysMixture",
    "JointForecaster",
    "Laplace",
    "LogisticGD",
    "LogisticONS",
    "Markov",
    "MarkovChain",
    "MismatchError",
    "Predictor",
    "Score",
    "Segmentation",
    "Stretch",
    "TooLargeError",
    "Tree",
    "TreeSource",
    "asymptotic_bernoulli_regret",
    "asymptotic_markov_regret",
    "asymptotic_minimax_regret",
    "best_expert",
    "best_iid",
    "best_logistic",
    "best_markov",
    "best_tree",
    "categorical_log_integral",
    "count_trees",
    "ctw_bound",
    "decode",
    "directed_information",
    "encode",
    "entropy_posterior",
    "entropy_rate",
    "fisher_expansion",
    "fisher_integral",
    "gradient_descent_bound",
    "joint",
    "kraft_sum",
    "kt_bound",
    "kt_worst_regret",
    "laplace_bound",
    "load",
    "log_loss",
    "log_losses",
    "markov_bound",
    "markov_minimax_regret",
    "minimax_regret",
    "mixture_bound",
    "newton_step_bound",
    "probability",
    "regret",
    "sample",
    "save",
    "score",
    "segment",
    "shannon_fano_code",
    "shannon_fano_lengths",
    "surprising_stretches",
]
