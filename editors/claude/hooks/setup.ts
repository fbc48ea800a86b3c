// "chipd setup claude" writes this file anew.
export const setup = { program: ["chipd"], keepShell: true };
