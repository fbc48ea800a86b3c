// Asks in the way that the argument names, and prints the answer.
import readline from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";

const { stdin: input, stdout: output } = process;
const message = "Which one?";
const choices = ["red", "blue"];
const inquirer = () => import("@inquirer/prompts");
const clack = () => import("@clack/prompts");
const prompts = async (question) => (await (await import("prompts")).default({ name: "a", ...question })).a;
const enquirer = async (question) => (await (await import("enquirer")).default.prompt({ name: "a", ...question })).a;

async function line(terminal) {
  const lines = readline.createInterface({ input, output, terminal });
  const answer = await lines.question("Name: ");
  lines.close();
  return answer;
}

async function workSilently() {
  output.write(process.argv[3]);
  await sleep(4000);
}

const ways = {
  readline: () => line(true),
  lines: () => line(false),
  inquirerInput: async () => (await inquirer()).input({ message: "Name of the token" }),
  inquirerSelect: async () => (await inquirer()).select({ message: "Which token?", choices }),
  inquirerConfirm: async () => (await inquirer()).confirm({ message: "Store the password?" }),
  inquirerPassword: async () => (await inquirer()).password({ message: "Say the word" }),
  inquirerStars: async () => (await inquirer()).password({ message: "API key:", mask: true }),
  inquirerOnlyStars: async () => (await inquirer()).password({ message: "Kennwort", mask: true }),
  clackOnlyStars: async () => (await clack()).password({ message: "Kennwort" }),
  inquirerKey: async () => (await inquirer()).input({ message: "Enter your API key" }),
  clackKey: async () => (await clack()).text({ message: "Your access token", placeholder: "starts with tok" }),
  clackText: async () => (await clack()).text({ message }),
  clackSelect: async () => (await clack()).select({ message, options: choices.map((value) => ({ value })) }),
  clackPassword: async () => (await clack()).password({ message: "Database password" }),
  promptsText: () => prompts({ type: "text", message }),
  promptsPassword: () => prompts({ type: "password", message: "Password" }),
  enquirerSelect: () => enquirer({ type: "select", message, choices }),
  enquirerPassword: () => enquirer({ type: "password", message: "Your passphrase" }),
  readlineThenWork: () => line(true).then(workSilently),
  linesThenWork: () => line(false).then(workSilently),
  async briefThenWork() {
    const lines = readline.createInterface({ input, output });
    await sleep(20);
    lines.close();
    await workSilently();
  },
  async ora() {
    const spinner = (await import("ora")).default("Continue?").start();
    await sleep(3000);
    spinner.stop();
  },
  async clackSpinner() {
    const spinner = (await clack()).spinner();
    spinner.start("Installing");
    await sleep(3000);
    spinner.stop();
  },
  async progress() {
    const bar = new (await import("cli-progress")).default.SingleBar({ hideCursor: true });
    bar.start(2, 0);
    await sleep(3000);
    bar.stop();
  },
};

console.log(`\ngot=${await ways[process.argv[2]]()}`);
