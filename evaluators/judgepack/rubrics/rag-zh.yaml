scale: [1, 5]
threshold: 0.7
dimensions:
  faithfulness:
    description: 忠实度。每个说法都出自资料或能由资料推出，资料以外的知识不算依据。
    needs: context
    weight: 2
    min: 4
    anchors:
      1: 与资料矛盾。
      2: 主要说法在资料中找不到。
      3: 添加了资料没有给出的事实或数字。
      4: 有依据，个别转述不够严谨，但不会造成误解。
      5: 每个说法都有依据，或如实说明资料中没有答案。
  relevance:
    description: 相关性。回答针对用户提出的问题。
    min: 3
    anchors:
      1: 答非所问。
      3: 回答了问题，但照搬了不少无关资料。
      5: 全部内容都紧扣问题。
  completeness:
    description: 完整性。资料中与问题有关的内容都已给出。
    needs: context
    anchors:
      1: 资料中明明有答案却没有答出。
      3: 漏掉了某个条件或例外。
      5: 没有遗漏要点，或如实说明资料中没有答案。
examples:
  - input: 进水在保修范围内吗？
    context: 保修期为收货之日起两年。
    output: 资料只写了保修期为两年，没有提到进水。
    scores: {faithfulness: 5, relevance: 5, completeness: 5}
    reason: 如实说明资料没有提到，是正确的做法。
  - input: 保修期多长？
    context: 保修期为收货之日起两年。
    output: 收货之日起两年，还可以延长到五年。
    scores: {faithfulness: 3, relevance: 5, completeness: 5}
    reason: 延保也许属实，但资料中没有。
