# 用 `extends: [default-zh, conciseness-zh]` 把它加到其他评分标准中。
dimensions:
  conciseness:
    description: 简洁性。篇幅不超过内容所需。只有这个维度考虑篇幅。
    min: 4
    anchors:
      1: 大部分是套话或重复。
      3: 删掉三分之一也不损失信息。
      4: 有个别多余的字句，用户不会介意。
      5: 再删就会损失信息。
