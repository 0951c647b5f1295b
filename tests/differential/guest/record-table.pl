# record-table.pl TEST: stands in for run_tests, to which the Perl tests of coreutils and sed give
# a table. Each row's tool, command and files go to a folder in /out.
my $test = $ARGV[0];
my $name = $test =~ s,.*/|\.pl$,,gr;

sub write_file { open my $file, '>', shift or return; print $file @_ }
sub getlimits {
	my %limits = (SIZE_MAX => ~0, UINTMAX_MAX => ~0, ULONG_MAX => ~0, INTMAX_MAX => ~0 >> 1,
		INTMAX_MIN => '-9223372036854775808', INT_MAX => 2**31 - 1, UINT_MAX => 2**32 - 1);
	$limits{$_} = '18446744073709551616' for qw(SIZE_OFLOW UINTMAX_OFLOW ULONG_OFLOW);
	return { %limits, INTMAX_OFLOW => 1 << 63, INTMAX_UFLOW => '-9223372036854775809' };
}
sub CuSkip::skip { exit }

# Each row with one input, and that through a pipe. The test of tr keeps only rows named so.
sub triple_test {
	my @rows = @{ $_[0] };

	for my $row (@rows) {
		my @inputs = grep { ref eq 'HASH' && exists $_->{IN} } @$row;

		next if @inputs != 1 || ref $inputs[0]{IN};
		my ($label, @items) = @$row;
		$row = ["$label.p", map { $_ eq $inputs[0] ? { IN_PIPE => $_->{IN} } : $_ } @items];
	}
	return @rows;
}

sub record {
	my ($tool, $folder, @items) = @_;
	my ($status, $inputs, $before, $variables, @words) = (0, 0, '', '');

	mkdir $_ for $folder, "$folder/files";
	for my $item (@items) {
		push(@words, $item), next if !ref $item;
		next if ref $item ne 'HASH';
		$status = $item->{EXIT} // $status;
		$variables .= " $item->{ENV}" if $item->{ENV};
		for my $kind (grep { exists $item->{$_} } qw(IN IN_PIPE AUX)) {
			my $input = $item->{$kind};
			my ($file, $text) = ref $input eq 'HASH' ? %$input : ('input' . $inputs++, $input);

			write_file("$folder/files/$file", $text);
			push @words, "'$file'" if $kind eq 'IN';
			$before = "cat '$file' | " if $kind eq 'IN_PIPE';
		}
	}
	# env, because the shell has its own test and echo.
	write_file("$folder/command", "$tool\n${before}env LC_ALL=C$variables $tool @words");
	write_file("$folder/status", $status);
}

sub run_tests {
	my (undef, $tool, $rows) = @_;
	my $number = 0;

	record($tool, "/out/$name-" . $number++, @$_[1 .. $#$_]) for @$rows;
	exit;
}

$0 = $test;
# Some tests load this and never use it, and the smallest Perl lacks it.
$INC{'File/stat.pm'} = 1;
$ENV{LOCALE_FR_UTF8} = 'C.UTF-8';
do $test;
