# Turns the verbs' --help texts into scdoc. An option is described where it first appears.
function escape(text) {
	gsub(/[*_]/, "\\\\&", text)
	return text
}

function describe(help) {
	if ((usage, help) in described) {
		split(usage, words, /[ =]/)
		repeated = repeated (repeated ? ", " : "") "*" words[1] "*"
	} else {
		described[usage, help]
		printf "*%s*\n\t%s\n\n", escape(usage), escape(help)
	}
}

/^Usage: / {
	printf "%s## %s\n\n", part ? "```\n\n" : "", substr($0, 8)
	part = "summary"
	repeated = ""
	next
}
/^Options:/ { part = "options"; next }
/^Examples:/ {
	printf "%s```\n", repeated ? "As above: " repeated ".\n\n" : ""
	part = "examples"
	next
}
/^$/ { next }
part == "summary" { print escape($0) "\n" }
part == "examples" { print substr($0, 3) }
part == "options" {
	count = split(substr($0, 3), columns, /  +/)
	if (columns[1] != "")
		usage = columns[1]
	if (count > 1)
		describe(columns[2])
}
END { print "```" }
