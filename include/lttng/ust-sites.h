/*
 * What the first reading of a provider's header makes of each event: a function that tests it, and
 * one that fires it. Not for programs.
 */
#ifndef SILLAGE_LTTNG_UST_SITES_H
#define SILLAGE_LTTNG_UST_SITES_H

#pragma GCC system_header

#include <sillage/internal/notes.h>

#define SILLAGE_UST_SITES_ENUM(...)
#define SILLAGE_UST_SITES_CLASS(...)
#define SILLAGE_UST_SITES_SET(...)
#define SILLAGE_UST_SITES_INSTANCE(class_provider, class_name, provider, name, arguments)          \
	SILLAGE_EXTERN_C struct sillage_site SILLAGE_UST_ID(site, provider, name)                  \
		SILLAGE_UST_SITE_VISIBILITY;                                                       \
	SILLAGE_UST_DEFINE_SITE(SILLAGE_UST_ID(site, provider, name), provider, name, arguments)   \
	typedef void (*SILLAGE_UST_ID(type, provider, name))(SILLAGE_UST_PARAMETERS arguments);    \
	SILLAGE_INLINE int SILLAGE_UST_ID(enabled, provider, name)(void)                           \
	{                                                                                          \
		return SILLAGE_UST_ENABLED(provider, name, arguments);                             \
	}                                                                                          \
	SILLAGE_INLINE void SILLAGE_UST_ID(call, provider, name)(SILLAGE_UST_PARAMETERS arguments) \
	{                                                                                          \
		void (*sillage_probe)(void) = __atomic_load_n(                                     \
			&SILLAGE_UST_SITE(provider, name, arguments)->probe, __ATOMIC_ACQUIRE);    \
                                                                                                   \
		SILLAGE_UST_NOTE(provider, name, arguments);                                       \
		if (__builtin_expect(sillage_probe != NULL, 1))                                    \
			((SILLAGE_UST_ID(type, provider, name))sillage_probe)(                     \
				SILLAGE_UST_ARGUMENTS arguments);                                  \
		SILLAGE_NO_TAIL_CALL();                                                            \
	}

#if !SILLAGE_HAS_NOTES

#define SILLAGE_UST_SITE(provider, name, arguments) (&SILLAGE_UST_ID(site, provider, name))
#define SILLAGE_UST_ENABLED(...) sillage_site_enabled(SILLAGE_UST_SITE(__VA_ARGS__))
#define SILLAGE_UST_NOTE(...) (void)0

#else

/*
 * The site that LTTNG_UST_TRACEPOINT_DEFINE makes may be in another object, and a semaphore must be
 * in the file of its note. So each object that fires an event has a site of its own for it.
 */
#include <sillage/internal/sites.h>

#define SILLAGE_UST_SYMBOL(provider, name) SILLAGE_SITE("ust", SILLAGE_UST_NAME(provider, name))
#define SILLAGE_UST_DEFINITION(provider, name, arguments)                 \
	SILLAGE_SITE_DEFINITION(SILLAGE_UST_SYMBOL(provider, name),       \
				SILLAGE_UST_NAME(provider, name), "985b", \
				"985: .asciz " SILLAGE_QUOTE(#arguments) "\n")
#define SILLAGE_UST_SITE(provider, name, arguments)              \
	SILLAGE_SITE_ADDRESS(SILLAGE_UST_SYMBOL(provider, name), \
			     SILLAGE_UST_DEFINITION(provider, name, arguments))
#define SILLAGE_UST_ENABLED(provider, name, arguments)           \
	SILLAGE_SITE_ENABLED(SILLAGE_UST_SYMBOL(provider, name), \
			     SILLAGE_UST_DEFINITION(provider, name, arguments))

/* clang-format off */

/* The first statement makes the linker keep the defined site, and so its provider. */
#define SILLAGE_UST_NOTE(provider, name, arguments) \
	__asm__ __volatile__("" : : "r"(&SILLAGE_UST_ID(site, provider, name))); \
	SILLAGE_ASM(SILLAGE_NOTE(SILLAGE_UST_SYMBOL(provider, name), #provider, #name, \
				 SILLAGE_UST_GLUE(SILLAGE_UST_TEXTS arguments)) \
		    : \
		    : SILLAGE_UST_OPERANDS arguments \
		    : "memory")

#define SILLAGE_UST_GLUE(...) SILLAGE_UST_GLUE_(__VA_ARGS__,,,,,,,,,,)
#define SILLAGE_UST_GLUE_(a, b, c, d, e, f, g, h, i, j, ...) a b c d e f g h i j
#define SILLAGE_UST_TEXTS(...) SILLAGE_UST_PAIRS(SILLAGE_UST_TEXT_OF, , __VA_ARGS__)
#define SILLAGE_UST_OPERANDS(...) SILLAGE_UST_PAIRS(SILLAGE_UST_OPERAND, , __VA_ARGS__)
#define SILLAGE_UST_TEXT_OF(type, name) \
	SILLAGE_NOTE_ARGUMENT("%c[size_" #name "]@{|%%}%[word_" #name "]")
#define SILLAGE_UST_OPERAND(type, name) \
	[size_##name] "n"(SILLAGE_UST_IS_SIGNED(name) ? -8 : 8), \
	[word_##name] "r"(SILLAGE_UST_WORD(name))

/* clang-format on */

/* An argument is given as 64 bits: an integer or a pointer, a double's bits, or else its address.
 */
SILLAGE_INLINE uint64_t sillage_bits_of(double value)
{
	uint64_t bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

#ifdef __cplusplus

extern "C++" {
namespace sillage_internal
{
template <class T,
	  bool = std::is_integral<T>::value || std::is_enum<T>::value || std::is_pointer<T>::value,
	  bool = std::is_floating_point<T>::value>
struct word {
	static constexpr bool is_signed = false;
	SILLAGE_INLINE uint64_t of(T &value)
	{
		return reinterpret_cast<uint64_t>(__builtin_addressof(value));
	}
};

template <class T> struct word<T, true, false> {
	static constexpr bool is_signed = type_of<T>::value == SILLAGE_TYPE_SIGNED;
	SILLAGE_INLINE uint64_t of(T value)
	{
		return (uint64_t)value;
	}
};

template <class T> struct word<T, false, true> {
	static constexpr bool is_signed = false;
	SILLAGE_INLINE uint64_t of(T value)
	{
		return sillage_bits_of(static_cast<double>(value));
	}
};

template <class T> using word_for = word<typename std::remove_reference<T>::type>;
} // namespace sillage_internal
}

#define SILLAGE_UST_IS_SIGNED(name) ::sillage_internal::word_for<decltype(name)>::is_signed
#define SILLAGE_UST_WORD(name) ::sillage_internal::word_for<decltype(name)>::of(name)

#else

#define SILLAGE_UST_IF(condition, a, b) __builtin_choose_expr(condition, a, b)
#define SILLAGE_UST_IS_WORD(name) ((unsigned)SILLAGE_CLASS_OF(name) <= SILLAGE_CLASS_POINTER)
#define SILLAGE_UST_IS_SIGNED(name)                                                          \
	(SILLAGE_TYPE_OF(__typeof__(SILLAGE_UST_IF(SILLAGE_UST_IS_WORD(name), name, 0U))) == \
	 SILLAGE_TYPE_SIGNED)
#define SILLAGE_UST_WORD(name)                                                                    \
	SILLAGE_UST_IF(SILLAGE_IS_REAL(name),                                                     \
		       sillage_bits_of((double)SILLAGE_UST_IF(SILLAGE_IS_REAL(name), name, 0.0)), \
		       (uint64_t)SILLAGE_UST_IF(SILLAGE_UST_IS_WORD(name), name, &name))

#endif

#endif

#endif
