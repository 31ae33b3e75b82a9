import { defineCommand } from "../../shared/cli/command.ts";
import { print } from "../../shared/cli/output.ts";

// Each asks `jackin complete`, so none goes stale. No candidate is ever evaluated by the shell.
const SCRIPTS = {
  bash: `_jackin() {
  local word hint
  COMPREPLY=()
  while IFS=$'\\t' read -r word hint; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(jackin complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null)
}
complete -o default -F _jackin jackin`,
  zsh: `_jackin() {
  local -a lines
  lines=(\${(f)"$(jackin complete -- "\${(@)words[2,CURRENT]}" 2> /dev/null)"})
  lines=("\${(@)lines//:/\\\\:}")
  lines=("\${(@)lines/$'\\t'/:}")
  _describe jackin lines || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _jackin jackin`,
  fish: `function __jackin_complete
  set -l words (commandline -opc)
  set -l partial (commandline -ct)
  set -l found (jackin complete -- $words[2..] "$partial" 2> /dev/null)
  set -q found[1]; and printf '%s\\n' $found; or __fish_complete_path "$partial"
end
complete -c jackin -f -a '(__jackin_complete)'`,
};

export default defineCommand({
  description:
    "It completes commands, flags, instance IDs, workspaces and roles. Add the example for your shell to its start-up file.",
  args: { shell: { choices: ["bash", "zsh", "fish"], required: true, help: "Which shell" } },
  examples: ['eval "$(jackin completion bash)"', 'eval "$(jackin completion zsh)"', "jackin completion fish | source"],
  run: async ({ args }) => print(SCRIPTS[args.shell]),
});
