# Completes kerf's options from its own help, and everything else as a file name.
_kerf() {
  local word=${COMP_WORDS[COMP_CWORD]}
  [[ $word == -* ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[a-z-]+' | sort -u)" -- "$word")
}
complete -o default -F _kerf kerf
