#compdef lanecheck

local -a battery machine flags
battery=(
  '--profile=[the battery]:profile:{_alternative "names:name:(quick standard soak burn emulator ladder matrix stream placement rdma)" "files:file:_files"}'
  '*--only=[only the cells that match]:pattern:'
  '--prepare[set the governor and bring up CXL memory]'
)
machine=('--json[print JSON]' '--root=[a saved machine]:dump:_files' '--topology=[an hwloc XML file]:file:_files')
local config='--config=[settings file]:file:_files' out='--out=[folder to write to]:folder:_files -/'
local strict='--strict[WARN exits with 1]' inputs='*:file:_files'

if ((CURRENT == 2)); then
  compadd -- run survey plan judge expect render fleet recover serve --help --version
  return
fi
case $words[2] in
  run) flags=($battery $config $out $strict) ;;
  survey) flags=($machine '--pci-dump=[output of lspci]:file:_files' '--save=[save the machine]:file:_files') ;;
  plan) flags=($battery $machine $config) ;;
  judge) flags=($config '--fresh[drop the expectations in the report]' $out $strict $inputs) ;;
  expect) flags=('--tolerance=[allowed shortfall]:percent:' $inputs) ;;
  serve) flags=($config) ;;
  render) flags=('--format=[output format]:format:(text html csv junit ocp prometheus vendor)' $inputs) ;;
  fleet | recover) flags=($out $inputs) ;;
esac
shift words
((CURRENT--))
_arguments '--help[show help]' $flags
