// Completion for shells. Each script asks the command itself, so an upgrade needs no new script.
import type { Command } from "commander";

/** With no answer, each falls back to the names of files. */
export const COMPLETION_SCRIPTS = {
  bash: `_repopilot() {
  local IFS=$'\\n'
  COMPREPLY=($(repopilot complete-words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _repopilot repopilot`,
  zsh: `#compdef repopilot
_repopilot() {
  local -a found=(\${(f)"$(repopilot complete-words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _repopilot ]]; then _repopilot; else compdef _repopilot repopilot; fi`,
  fish: `function __repopilot_words
  set -l typed (commandline -ct)
  repopilot complete-words -- (commandline -opc)[2..] "$typed" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$typed"
end
complete -c repopilot -f -a '(__repopilot_words)'`,
};

/** What the last word may become. `words` are those after the program's name. */
export function completionsOf(program: Command, words: readonly string[]): string[] {
  const help = program.createHelp();
  const optionsOf = (command: Command): Command["options"] => [
    ...help.visibleOptions(command),
    ...(command.parent ? optionsOf(command.parent) : []),
  ];
  const [before, typed = ""] = [words.slice(0, -1), words.at(-1)];
  const matching = (names: readonly string[] = []) => [...new Set(names)].filter((name) => name.startsWith(typed));
  let [command, position] = [program, 0];
  for (let word = before.shift(); word !== undefined; word = before.shift()) {
    const option = optionsOf(command).find(({ short, long }) => word === short || word === long);
    const inner = command.commands.find((each) => each.name() === word);
    if (option?.required && before.shift() === undefined) return matching(option.argChoices);
    if (inner) [command, position] = [inner, 0];
    else if (!word.startsWith("-")) position++;
  }
  if (typed.startsWith("-")) return matching(optionsOf(command).flatMap(({ short, long }) => long ?? short ?? []));
  const commands = position === 0 ? help.visibleCommands(command).map((each) => each.name()) : [];
  return matching([...commands, ...(command.registeredArguments[position]?.argChoices ?? [])]);
}
