#include <mutex>
#include <shared_mutex>

#include "rendezvous.h"

namespace bank
{

std::mutex ledger_lock;
std::shared_mutex rates_lock;
int balance, rate = 2;

NOINLINE void deposit(void *)
{
	std::lock_guard<std::mutex> ledger(ledger_lock); /* waits */
	std::shared_lock<std::shared_mutex> rates(rates_lock);

	balance += rate;
}

} // namespace bank

int main()
{
	helper clerk;

	{
		std::lock_guard<std::mutex> ledger(bank::ledger_lock); /* holds */
		std::unique_lock<std::shared_mutex> rates(bank::rates_lock);

		helper_start(&clerk, bank::deposit, &bank::ledger_lock, sizeof(std::mutex));
		bank::rate = 3;
	}
	helper_join(&clerk);
	printf("%d\n", bank::balance);
}
