# shellcheck shell=bash
# Completion for lanecheck. It does not need the bash-completion package.

_lanecheck() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
  # Bash splits --flag=value at the equals sign.
  [ "$word" != = ] || word=
  [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  COMPREPLY=()

  if [ "$COMP_CWORD" -eq 1 ]; then
    choices="run retest survey plan judge expect render fleet recover serve --help --version"
  elif [ "$previous" = --profile ]; then
    choices="quick standard soak burn emulator ladder matrix stream placement rdma"
  elif [ "$previous" = --format ]; then
    choices="text html csv junit ocp prometheus vendor"
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
      run) choices="--profile --only --config --out --prepare --strict" ;;
      retest) choices="--config --out --prepare" ;;
      survey) choices="--json --root --topology --pci-dump --save" ;;
      plan) choices="--json --profile --only --config --prepare --root --topology" ;;
      judge) choices="--config --fresh --out --strict" ;;
      expect) choices="--tolerance --into" ;;
      serve) choices="--config" ;;
      render) choices="--format" ;;
      fleet) choices="--config --roster --out --strict" ;;
      recover) choices="--out" ;;
    esac
    choices+=" --help"
  fi
  # With no choice that fits, bash offers file names.
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _lanecheck lanecheck
