# shellcheck shell=bash
# crossbox itself knows the candidates. Where it has none, bash offers files.
_crossbox() {
	local line=${COMP_LINE:0:COMP_POINT} words typed
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	typed=${words[-1]}
	if ((${#words[@]} == 2)); then
		words=(--complete "$typed")
	else
		words=("${words[1]}" --complete "${words[@]:2}")
	fi
	mapfile -t COMPREPLY < <("$1" "${words[@]}" 2>/dev/null)
	COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
	# bash replaces only what follows '='.
	[[ $typed != *=* || $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o default -F _crossbox crossbox
