// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kmod.h>
#include <linux/module.h>
#include <net/netfilter/ipv4/nf_defrag_ipv4.h>
#include <net/netfilter/ipv6/nf_defrag_ipv6.h>

#include "packet/defrag.h"

typedef int enable_t(struct net *net);
typedef void disable_t(struct net *net);

/* Each function here comes from symbol_get(). The reference of enable lasts until turn_off(). */
static int turn_on(enable_t *enable, struct net *net)
{
	int error;

	if (!enable)
		return -ENOENT;
	error = enable(net);
	if (error)
		symbol_put_addr(enable);
	return error;
}

static void turn_off(disable_t *disable, struct net *net)
{
	disable(net);
	symbol_put_addr(disable);
	symbol_put_addr(disable);
}

static void load(enable_t *enable, const char *module)
{
	if (enable)
		symbol_put_addr(enable);
	else
		request_module("%s", module);
}

void bw_defrag_load_modules(void)
{
	load(symbol_get(nf_defrag_ipv4_enable), "nf_defrag_ipv4");
	if (IS_ENABLED(CONFIG_IPV6))
		load(symbol_get(nf_defrag_ipv6_enable), "nf_defrag_ipv6");
}

int bw_defrag_enable(struct net *net)
{
	int error = turn_on(symbol_get(nf_defrag_ipv4_enable), net);

	if (error || !IS_ENABLED(CONFIG_IPV6))
		return error;
	error = turn_on(symbol_get(nf_defrag_ipv6_enable), net);
	if (error)
		turn_off(symbol_get(nf_defrag_ipv4_disable), net);
	return error;
}

void bw_defrag_disable(struct net *net)
{
	if (IS_ENABLED(CONFIG_IPV6))
		turn_off(symbol_get(nf_defrag_ipv6_disable), net);
	turn_off(symbol_get(nf_defrag_ipv4_disable), net);
}
