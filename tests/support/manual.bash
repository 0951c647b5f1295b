# The manual's own recipes, from its pages.

# recipe PAGE HEADING LANGUAGE: the first block in that language after that heading.
recipe() {
	awk -v heading="$2" -v fence="\`\`\`$3" '
		/^#/ && substr($0, index($0, " ") + 1) == heading { is_near = 1 }
		is_inside && /^```/ { exit }
		is_inside { print }
		is_near && $0 == fence { is_inside = 1 }
		END { exit !is_inside }' "$PROJECT/docs/$1"
}

# recipe_box PAGE HEADING: as crossbox.ini. A fragment adds to the default box.
recipe_box() {
	local text
	text=$(recipe "$1" "$2" ini)
	[[ $text == '[box]'* ]] || text=$'[box]\nformat = 1\nfrom = default\n'$text
	echo "$text" >crossbox.ini
}
