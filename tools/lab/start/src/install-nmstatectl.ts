import { installNmstatectl } from '@plinth/lab-stand-ins';

void installNmstatectl(console.error).then((isInstalled) => {
  if (isInstalled) return;
  console.error(
    'There is no cargo to build nmstatectl with, so the real nmstate will not check the node policies.',
  );
  if (process.env.CI) process.exitCode = 1;
});
