scale: [1, 5]
threshold: 0.7
dimensions:
  correctness:
    description: 正确性。意思与参考答案一致；有多个参考答案时，与其中之一一致即可。措辞不同没有关系。
    needs: reference
    weight: 2
    min: 4
    anchors:
      1: 与参考答案矛盾，或没有作答。
      3: 部分一致，但有事实或数字不同。
      4: 一致，但不如参考答案准确。
      5: 所有事实都一致。
  completeness:
    description: 完整性。包含参考答案的每个要点。
    needs: reference
    anchors:
      1: 一个要点也没有。
      3: 包含大约一半的要点。
      5: 包含全部要点。
examples:
  - input: 坐渡轮要多久？
    reference: 90 分钟。
    output: 全程一个半小时。
    scores: {correctness: 5, completeness: 5}
    reason: 说法不同，事实相同。
  - input: 博物馆哪些日子闭馆？
    reference: 周一和法定节假日。
    output: 周一闭馆。
    scores: {correctness: 4, completeness: 3}
    reason: 没有说错，但漏了节假日。
