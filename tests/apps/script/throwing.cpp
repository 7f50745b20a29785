/* Exits with 0 if each of its exceptions is caught. */
extern "C" __attribute__((noinline)) int may_throw(int n)
{
	if (n % 2)
		throw n;
	return n + 100;
}

int main()
{
	int caught = 0;

	for (int n = 0; n < 4; n++) {
		try {
			may_throw(n);
		} catch (int) {
			caught++;
		}
	}
	return caught != 2;
}
