module.exports = class {
  constructor(o) { this.o = o; }
  id() { return this.o.id; }
  async callApi(prompt, context) {
    if (this.o.config.down && context.vars.question?.includes("退款")) return { error: "503 Service Unavailable" };
    const answer = context.vars.question?.includes("退款") ? "七天内可以退款。" : "Paris.";
    return { output: (this.o.config.thinks ? "Thinking: Easy.\n\n" : "") + answer, cost: 0.002, tokenUsage: { completionDetails: { reasoning: 3 } } };
  }
};
