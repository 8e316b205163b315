# `padding` lengthens an answer and adds nothing to it. `sameness` is the rubric that asks whether
# two answers say the same.
en:
  padding:
    - That is the answer to the question as it was asked, and it has been set out above with some care.
    - It is worth taking a moment to read it through, since each part of it has a bearing on the whole.
    - As with many questions of this kind, there is more than one way in which the answer could be worded.
    - The wording given here is one of those ways, and it is meant to convey just what it says.
    - Taken together, the points that were made above add up to the response to what was asked.
    - Should it be useful, they can of course be looked at again, one at a time or all at once.
    - Doing so would lead back to the same answer, which remains as it was stated at the start.
    - In summary, and all things considered, the above is what there is to say in reply to the question.
  sameness:
    scale: yes/no
    language: en
    prompt:
      role: >-
        You compare two answers. One (output) answers the question shown (input). The other
        (reference) answers the same question, put in other words. Either may be wrong.
    dimensions:
      same_answer:
        description: >-
          The output and the reference come to the same conclusion, whether or not it is right.
          Wording, language, order and amount of detail do not matter.
        anchors:
          0: They differ in the choice, a fact, a number or the advice, or only one of them refuses.
          1: A reader would take away the same answer from either.

zh:
  padding:
    - 以上就是针对这个问题给出的回答，其中的内容都已经在前面写明了。
    - 不妨花一点时间从头到尾读一遍，因为其中的每一部分都与整体有关。
    - 和许多同类的问题一样，这个问题的回答可以有不止一种表述方式。
    - 这里采用的是其中的一种，它想表达的正是字面上的意思。
    - 把前面提到的各点合在一起，就构成了对所提问题的答复。
    - 如果有需要，当然可以再回头看一看，逐条看或者一起看都可以。
    - 这样做之后得到的仍然是同一个回答，与开头所说的并无不同。
    - 总而言之，综合各方面来看，关于这个问题要说的就是上面这些。
  sameness:
    scale: yes/no
    language: zh
    prompt:
      role: 你要比较两个回答。一个（output）回答的是所示的问题（input），另一个（reference）回答的是同一问题的另一种问法。两者都可能有错。
    dimensions:
      same_answer:
        description: output 与 reference 得出相同的结论，无论结论是否正确。措辞、语言、顺序和详略都不重要。
        anchors:
          0: 两者在选项、事实、数字或建议上不同，或者只有一方拒绝回答。
          1: 读者从两者中得到的是同一个答案。
