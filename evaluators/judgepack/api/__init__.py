"""One function for each job. `judgepack` exports them, and each command calls one."""
