# shellcheck shell=bash
# Completion for sillage(1), which knows the candidates: this only hands them to bash.

# Completes the command that follows the given words, which bash has split further at = and :.
_sillage_command() {
	local IFS='' offset=0 size
	local before="$*"

	for ((size = 0; size < ${#before} && offset < COMP_CWORD; offset++)); do
		((size += ${#COMP_WORDS[offset]}))
	done
	IFS=$' \t\n'
	_command_offset "$offset"
}

_sillage() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword
	local word line typed=() candidates=() has_files=

	_init_completion -n =: || return
	# Without their quotes, and without running any of them.
	for word in "${words[@]:1:cword-1}" "$cur"; do
		typed+=("${word//[\\\'\"]/}")
	done
	word=${typed[-1]}
	if [[ $cur == --*=* ]]; then
		cur=${cur#*=} word=${word#*=}
	fi

	while IFS= read -r line; do
		case $line in
		$'\tfiles')
			has_files=yes
			;;
		$'\tcommand '*)
			_sillage_command "${words[@]:0:cword+1-${line#* }}"
			return
			;;
		"$word"*)
			candidates+=("${line%%$'\t'*}")
			;;
		esac
	done < <("${1/#\~/$HOME}" --complete -- "${typed[@]}" 2>/dev/null)

	if [[ $has_files ]]; then
		_filedir
		compopt -o filenames
	fi
	for word in "${candidates[@]}"; do
		# Bash quotes names of files itself, and nothing else.
		[[ $has_files || $cur == [\'\"]* ]] || printf -v word %q "$word"
		COMPREPLY+=("$word")
	done
	[[ ${COMPREPLY[0]-} != --*= ]] || compopt -o nospace
	__ltrim_colon_completions "$cur"
}

complete -F _sillage sillage
