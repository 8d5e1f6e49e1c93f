#compdef lanecheck

local -a battery machine flags
battery=(
  '--profile=[the battery]:profile:{_alternative "names:name:(quick standard soak burn emulator ladder matrix stream placement rdma)" "files:file:_files"}'
  '*--only=[only the cells that match]:pattern:'
)
machine=('--json[print JSON]' '--root=[a saved machine]:dump:_files' '--topology=[an hwloc XML file]:file:_files')
local config='--config=[settings file]:file:_files' out='--out=[folder to write to]:folder:_files -/'
local strict='--strict[WARN exits with 1]' inputs='*:file:_files'
local prepare='--prepare[set the governor and bring up CXL memory]'

if ((CURRENT == 2)); then
  compadd -- run retest survey plan judge expect render fleet recover serve --help --version
  return
fi
case $words[2] in
  run) flags=($battery $prepare $config $out $strict) ;;
  retest) flags=($prepare $config $out $inputs) ;;
  survey) flags=($machine '--pci-dump=[output of lspci]:file:_files' '--save=[save the machine]:file:_files') ;;
  plan) flags=($battery $prepare $machine $config) ;;
  judge) flags=($config '--fresh[drop the expectations in the report]' $out $strict $inputs) ;;
  expect) flags=('--tolerance=[allowed shortfall]:percent:' '--into=[settings file to rewrite]:file:_files' $inputs) ;;
  serve) flags=($config) ;;
  render) flags=('--format=[output format]:format:(text html csv junit ocp prometheus vendor)' $inputs) ;;
  fleet) flags=($config '--roster=[the delivery note]:file:_files' $out $strict $inputs) ;;
  recover) flags=($out $inputs) ;;
esac
shift words
((CURRENT--))
_arguments '--help[show help]' $flags
