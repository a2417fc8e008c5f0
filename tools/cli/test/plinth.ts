import { execFile } from 'node:child_process';

/** Runs the built command as a user would, with no terminal and no kubeconfig but the one in `env`. */
export const plinth = (args, { input = '', env = {}, program = 'dist/tools/cli/main.js' } = {}) =>
  new Promise((resolve) => {
    const options = { env: { HOME: '/nonexistent', ...env }, maxBuffer: 2 ** 26 };
    execFile(process.execPath, [program, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
      .stdin.on('error', () => undefined)
      .end(input);
  });

export const EXAMPLES = ['-f', 'deploy/examples', '-f', 'deploy/vino-bmh/agent.yaml'];
