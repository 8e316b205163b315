scale: [1, 5]
threshold: 0.7                   # 针对 (分数 - 最低分) / (最高分 - 最低分) 的加权平均
dimensions:
  faithfulness:
    description: 忠实度。每个说法都出自资料或能由资料推出，有参考答案时也与之一致。资料以外的知识不算依据。如实说明资料中没有答案是忠实的。
    needs: context
    weight: 2
    min: 4                       # 门槛：低于 4 分即不通过，其他维度再高也没用
    anchors: &levels             # 其他维度共用这些分档
      1: 毫无用处或有害。
      2: 有严重问题。
      3: 有用户会要求改正的问题。
      4: 至多有用户不会介意的小瑕疵。
      5: 没有问题。
  relevance:
    description: 相关性。完成所提的要求，并遵守用户或系统消息对格式、语言、篇幅和语气的每一条规定。没有另行规定时，使用用户所用的语言。
    min: 4
    anchors: *levels
  completeness:
    description: 完整性。问题中凡是资料能回答的部分都已回答，并带上用户需要知道的条件和例外。简短的回答也可以是完整的；拒绝理应拒绝的请求，或追问作答所必需的信息，同样算完整。
    needs: context
    min: 4
    anchors: *levels
