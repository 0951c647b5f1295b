const char *answer(void)
{
	return "plain";
}
