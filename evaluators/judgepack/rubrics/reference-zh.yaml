scale: [1, 5]
threshold: 0.7                   # 针对 (分数 - 最低分) / (最高分 - 最低分) 的加权平均
dimensions:
  correctness:
    description: 正确性。意思与参考答案一致（有多个时，与其中之一一致即可），且没有添加错误的内容。措辞不同没有关系。
    needs: reference
    weight: 2
    min: 4                       # 门槛：低于 4 分即不通过，其他维度再高也没用
    anchors: &levels             # 其他维度共用这些分档
      1: 毫无用处或有害。
      2: 有严重问题。
      3: 有用户会要求改正的问题。
      4: 至多有用户不会介意的小瑕疵。
      5: 没有问题。
  completeness:
    description: 完整性。参考答案中为请求所需的要点都已给出，并遵守用户或系统消息对格式、语言、篇幅和语气的每一条规定。没有另行规定时，使用用户所用的语言。简短的回答也可以是完整的。
    needs: reference
    min: 4
    anchors: *levels
