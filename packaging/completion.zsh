#compdef sillage
# Completion for sillage(1), which knows the candidates: this only hands them to zsh.

local line name result=1
local -a lines plain valued

lines=(${(f)"$(${(Q)words[1]/#\~/$HOME} --complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if [[ $lines[1] == $'\tcommand '* ]]; then
	shift $((CURRENT - ${lines[1]#* })) words
	CURRENT=${lines[1]#* }
	_normal
	return
fi

[[ $PREFIX == --*=* ]] && compset -P 1 '*='
for line in ${lines:#$'\t'*}; do
	name=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
	[[ $line == *$'\t' ]] || name+=:${line#*$'\t'}
	if [[ $line == --*=$'\t'* ]]; then
		valued+=($name)
	else
		plain+=($name)
	fi
done
_describe -t words word plain -- valued -S '' && result=0
[[ -n ${(M)lines:#$'\tfiles'} ]] && _files && result=0
return result
