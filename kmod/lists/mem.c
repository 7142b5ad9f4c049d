// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time of a lookup is mostly cache and TLB misses. So tables are allocated from the kernel's
 * direct mapping, which uses huge pages. If memory is fragmented, they fall back to vmalloc.
 */
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "lists/mem.h"

/* The largest contiguous allocation that the page allocator supports with 4 KiB pages. */
#define CONTIGUOUS_MAX SZ_4M

/* Neither of these triggers the OOM killer. */
#define GFP_TRY (GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY)
#define GFP_INSIST (GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)

static atomic_long_t allocated_bytes;

static LIST_HEAD(reserve_users);
static DEFINE_SPINLOCK(reserve_lock);

/**
 * bw_mem_reserve() - get the amount of memory that lists must leave to the rest of the machine
 *
 * Return: one sixteenth of the RAM, but at most 512 MiB, in bytes.
 */
u64 bw_mem_reserve(void)
{
	return min_t(u64, (u64)totalram_pages() / 16 << PAGE_SHIFT, SZ_512M);
}

/**
 * bw_mem_available() - test whether an allocation would leave the reserve untouched
 * @bytes: the size in bytes
 *
 * Return: true if @bytes are available in addition to the reserve.
 */
bool bw_mem_available(u64 bytes)
{
	u64 reserve = bw_mem_reserve() >> PAGE_SHIFT;

	return (bytes >> PAGE_SHIFT) + reserve < si_mem_available();
}

/**
 * bw_mem_reserve_enter() - let bw_alloc() use the reserve in this task
 * @user: must stay valid until bw_mem_reserve_leave()
 *
 * This is for changes that free memory, which must work when the memory is full.
 */
void bw_mem_reserve_enter(struct bw_reserve_user *user)
{
	user->task = current;
	spin_lock(&reserve_lock);
	list_add(&user->link, &reserve_users);
	spin_unlock(&reserve_lock);
}

/**
 * bw_mem_reserve_leave() - end the effect of bw_mem_reserve_enter()
 * @user: the object that was passed to it
 */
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

/**
 * bw_fits() - test whether a filter that is about to be sent will fit in memory
 * @bytes: the size in bytes
 *
 * The tool frees its copy of a filter while it sends it. So the anonymous memory of the current
 * process counts as available.
 *
 * Return: true if it will fit.
 */
bool bw_fits(u64 bytes)
{
	u64 rss = current->mm ? (u64)get_mm_counter(current->mm, MM_ANONPAGES) << PAGE_SHIFT : 0;

	return bw_mem_available(bytes - min(bytes, rss));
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

/**
 * bw_alloc() - allocate zeroed memory for a table
 * @size: the size in bytes
 *
 * This may sleep, and never triggers the OOM killer. An allocation of more than one page does not
 * use the reserve, except after bw_mem_reserve_enter().
 *
 * Return: the memory, or NULL.
 */
void *bw_alloc(size_t size)
{
	void *memory = size <= PAGE_SIZE ? kzalloc(size, GFP_INSIST) : alloc_large(size);

	if (memory)
		atomic_long_add(size, &allocated_bytes);
	return memory;
}

/**
 * bw_free() - free memory from bw_alloc()
 * @memory: the memory, or NULL
 * @size: the size that was passed to bw_alloc()
 */
void bw_free(void *memory, size_t size)
{
	if (!memory)
		return;
	atomic_long_sub(size, &allocated_bytes);
	if (size <= PAGE_SIZE || is_vmalloc_addr(memory)) {
		kvfree(memory);
	} else {
		kmemleak_free(memory);
		free_pages_exact(memory, size);
	}
}

/**
 * bw_footprint() - calculate how much memory an allocation really uses
 * @size: the size that is passed to bw_alloc()
 *
 * Return: @size, rounded up as the allocator does.
 */
size_t bw_footprint(size_t size)
{
	if (size <= PAGE_SIZE)
		return kmalloc_size_roundup(size);
	if (size > CONTIGUOUS_MAX && IS_ENABLED(CONFIG_HAVE_ARCH_HUGE_VMALLOC))
		return ALIGN(size, PMD_SIZE);
	return PAGE_ALIGN(size);
}

/**
 * bw_mem_exit() - warn if any memory from bw_alloc() was never freed
 */
void bw_mem_exit(void)
{
	long bytes = atomic_long_read(&allocated_bytes);

	WARN(bytes, "bloomwall: %ld bytes were never freed\n", bytes);
}
