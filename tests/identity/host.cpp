#include <cstdio>
#include <stdexcept>

namespace
{
template <int N> struct Power {
	static constexpr long double value = Power<N - 1>::value * 1.1L;
};
template <> struct Power<0> {
	static constexpr long double value = 1;
};
struct Counted {
	virtual ~Counted() = default;
	static thread_local int count;
};
thread_local int Counted::count;
} // namespace

int main(int argc, char **)
{
	auto scale = [argc](auto value) { return value * argc + Counted::count; };

	try {
		throw std::runtime_error(__PRETTY_FUNCTION__);
	} catch (const std::exception &failure) {
		std::printf("%s %La\n", failure.what(), scale(Power<40>::value));
	}
}
