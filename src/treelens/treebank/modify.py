"""The three UD modifications of Limisiewicz, Mareček and Rosa (2020), as a udapi block.

On its own: ``udapy -s .treelens.treebank.Modify < in.conllu``
"""

from udapi.core.block import Block
from udapi.core.node import Node
from udapi.core.root import Root

from treelens.treebank.sentence import Sentence

_MOVED_TO_COPULA = {
    *("nsubj", "aux", "csubj", "ccomp", "xcomp", "advcl", "acl"),
    *("parataxis", "expl", "punct", "obj"),
}


class Modify(Block):
    """Copulas head their clause, expletives are subjects, and conjuncts form a chain."""

    def process_tree(self, tree: Root) -> None:
        for modify in (_raise_copula, _make_expletive_subject, _chain_conjuncts):
            for node in tree.descendants:
                modify(node)


def _raise_copula(node: Node) -> None:
    predicate = node.parent
    if node.deprel != "cop" or predicate.is_root():
        return
    node.parent, node.deprel = predicate.parent, predicate.deprel
    predicate.parent, predicate.deprel = node, "dep"
    for child in predicate.children:
        if child.udeprel in _MOVED_TO_COPULA:
            child.parent = node


def _make_expletive_subject(node: Node) -> None:
    if node.deprel != "expl" or not node.precedes(node.parent):
        return
    for sibling in node.siblings:
        if sibling.udeprel == "nsubj":
            sibling.deprel = "obj"
    node.deprel = "nsubj"


def _chain_conjuncts(node: Node) -> None:
    if node.udeprel != "conj":
        return
    for sibling in node.siblings:
        separates = sibling.deprel == "punct" and sibling.form in (",", ";")
        if node.precedes(sibling) and (sibling.deprel in ("conj", "cc") or separates):
            sibling.parent = node


def modify_sentence(sentence: Sentence) -> Sentence:
    """A copy with the modified tree. Only HEAD and DEPREL change."""
    root = Root()
    nodes = [
        root.create_child(form=word, deprel=label)
        for word, label in zip(sentence.words, sentence.labels, strict=True)
    ]
    for node, head in zip(nodes, sentence.heads, strict=True):
        node.parent = nodes[head - 1] if head else root
    Modify().process_tree(root)
    return sentence.with_tree([n.parent.ord for n in nodes], [n.deprel for n in nodes])
