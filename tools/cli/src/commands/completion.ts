import type { Command } from 'commander';

/** Each asks the program for the candidates, and falls back to file names when there are none. */
export const SCRIPTS: Record<string, string> = {
  bash: `_plinth() {
  mapfile -t COMPREPLY < <(plinth __complete "\${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _plinth plinth`,
  zsh: `_plinth() {
  local -a found=(\${(f)"$(plinth __complete "\${(@)words[2,CURRENT]}")"})
  (( $#found )) && compadd -a found || _files
}
compdef _plinth plinth`,
  fish: `complete -c plinth -a '(plinth __complete (commandline -opc)[2..] (commandline -ct | string collect -a))'`,
};

/** What can complete the last of `words`, which are those after the program's name. */
export function candidates(program: Command, words: readonly string[]): string[] {
  const [current = '', previous] = words.toReversed();
  const command = words.length > 1 ? program.commands.find((each) => each.name() === words[0]) : undefined;
  const option = command?.options.find(
    ({ short, long, required }) => required && previous !== undefined && [short, long].includes(previous),
  );
  const offered = option
    ? (option.argChoices ?? [])
    : current.startsWith('-')
      ? [...(command ?? program).options.flatMap(({ long }) => long ?? []), '--help']
      : command
        ? (command.registeredArguments[0]?.argChoices ?? [])
        : program.commands.map((each) => each.name());
  return offered.filter((word) => word.startsWith(current));
}
