// SPDX-License-Identifier: GPL-2.0-only
/*
 * A lookup costs what its cache and TLB misses cost, so tables come from the kernel's own
 * large-page mapping if they can, and from small pages if memory is fragmented.
 */
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "lists/mem.h"

/* The most that the page allocator gives in one piece, on the smallest pages. */
#define CONTIGUOUS_MAX SZ_4M

/* Neither wakes the OOM killer. */
#define GFP_TRY (GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY)
#define GFP_INSIST (GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

static atomic_long_t outstanding;

static LIST_HEAD(reserve_users);
static DEFINE_SPINLOCK(reserve_lock);

/* Lists leave the machine a sixteenth of its memory, or on a large one 512 MiB. */
u64 bw_mem_reserve(void)
{
	return min_t(u64, (u64)totalram_pages() / 16 << PAGE_SHIFT, SZ_512M);
}

bool bw_mem_available(u64 bytes)
{
	u64 reserve = bw_mem_reserve() >> PAGE_SHIFT;

	return (bytes >> PAGE_SHIFT) + reserve < si_mem_available();
}

void bw_mem_reserve_enter(struct bw_reserve_user *user)
{
	user->task = current;
	spin_lock(&reserve_lock);
	list_add(&user->link, &reserve_users);
	spin_unlock(&reserve_lock);
}

void bw_mem_reserve_leave(struct bw_reserve_user *user)
{
	spin_lock(&reserve_lock);
	list_del(&user->link);
	spin_unlock(&reserve_lock);
}

static bool may_use_reserve(void)
{
	const struct bw_reserve_user *user;
	bool found = false;

	spin_lock(&reserve_lock);
	list_for_each_entry(user, &reserve_users, link)
		found |= user->task == current;
	spin_unlock(&reserve_lock);
	return found;
}

/* The tool frees a filter as it sends it, so what the sender holds counts as to be had. */
bool bw_fits(u64 bytes)
{
	u64 held = current->mm ? (u64)get_mm_counter(current->mm, MM_ANONPAGES) << PAGE_SHIFT : 0;

	return bw_mem_available(bytes - min(bytes, held));
}

static void *alloc_large(size_t size)
{
	void *memory;

	if (!bw_mem_available(size) && !may_use_reserve())
		return NULL;
	if (size > CONTIGUOUS_MAX)
		return vmalloc_huge(size, GFP_INSIST);

	memory = alloc_pages_exact(size, GFP_TRY);
	if (!memory)
		return __vmalloc(size, GFP_INSIST);
	kmemleak_alloc(memory, size, 1, GFP_KERNEL);
	return memory;
}

void *bw_alloc(size_t size)
{
	void *memory = size <= PAGE_SIZE ? kzalloc(size, GFP_INSIST) : alloc_large(size);

	if (memory)
		atomic_long_add(size, &outstanding);
	return memory;
}

void bw_free(void *memory, size_t size)
{
	if (!memory)
		return;
	atomic_long_sub(size, &outstanding);
	if (size <= PAGE_SIZE || is_vmalloc_addr(memory)) {
		kvfree(memory);
	} else {
		kmemleak_free(memory);
		free_pages_exact(memory, size);
	}
}

size_t bw_footprint(size_t size)
{
	if (size <= PAGE_SIZE)
		return kmalloc_size_roundup(size);
	if (size > CONTIGUOUS_MAX && IS_ENABLED(CONFIG_HAVE_ARCH_HUGE_VMALLOC))
		return ALIGN(size, PMD_SIZE);
	return PAGE_ALIGN(size);
}

void bw_mem_exit(void)
{
	long bytes = atomic_long_read(&outstanding);

	WARN(bytes, "bloomwall: %ld bytes were never freed\n", bytes);
}
