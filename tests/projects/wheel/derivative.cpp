#include <casadi/casadi.hpp>

extern "C" const char *answer()
{
	casadi::SX x = casadi::SX::sym("x");
	static std::string derivative = casadi::SX::jacobian(sin(x), x).get_str();

	return derivative.c_str();
}
