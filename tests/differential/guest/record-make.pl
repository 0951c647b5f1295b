# record-make.pl TEST: stands in for the driver of make's suite. It runs no make: each time that
# the test asks for one, it writes the command and the working folder's files to a folder in /out.
my $test = $ARGV[0];
my $name = join '-', (split '/', $test)[-2, -1];
my ($records, $files, $last) = (0, 0, 'Makefile');
($make_path, $make_name, $port_type, $osname, $pathsep) = ('make', 'make', 'UNIX', 'linux', '/');
($sh_name, $cwdpath, $cwdslash, $workdir, $testpath) = ('/bin/sh', '/case', '/', '.', 'test');
($CMD_rmfile, $parallel_jobs, $makefile) = ('rm -f', 1, get_tmpfile());

sub write_file { open my $file, '>', shift or return; print $file @_ }
sub create_file { write_file(@_) }
sub touch { -e or write_file($_, "\n") for @_ }
sub utouch { shift; touch(@_) }
sub rmfiles { unlink @_ }
sub get_tmpfile { 'test' . $files++ . '.mk' }
sub get_this_pwd { '/case' }
sub AUTOLOAD { 1 }

sub fill_in {
	my %values = (MAKEFILE => $last, MAKEPATH => 'make', MAKE => 'make', PWD => '/case',
		PERL => 'perl', TAB => "\t", SPACE => ' ');
	return $_[0] =~ s/#(\w+)#/$values{$1} \/\/ "#$1#"/ger;
}

sub quote { "'" . ($_[0] =~ s/'/'\\''/gr) . "'" }

sub run_make_with_options {
	my ($file, $options, undef, $status) = @_;
	my $folder = "/out/$name-" . $records++;
	my @words = map { quote("$_=$extraENV{$_}") } sort keys %extraENV;

	unshift @words, 'env' if @words;
	push @words, 'make', $file ? "-f $file" : ();
	push @words, ref $options ? map { quote($_) } @$options : $options;
	mkdir $folder;
	system 'cp', '-R', '.', "$folder/files";
	write_file("$folder/command", "@words");
	write_file("$folder/status", ($status // 0) >> 8);
	%extraENV = ();
}

sub run_make_test {
	my ($text, $options, undef, $status) = @_;

	if (defined $text) {
		unlink $last if $last =~ /^made/;
		$last = "made$records.mk";
		write_file($last, fill_in($text), "\n");
	}
	run_make_with_options($last, ref $options ? $options : fill_in($options), undef, $status);
}

do $test;
