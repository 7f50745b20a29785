/* What <sillage/trace.h> and the <lttng/...> headers are both built from. Not for programs. */
#ifndef SILLAGE_INTERNAL_COMMON_H
#define SILLAGE_INTERNAL_COMMON_H

/* The macros expand in code that is built with any warning, and use GNU C in any dialect. */
#pragma GCC system_header

/* An event may have no arguments, and clang reports that in the program's own file. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

#include <sillage/abi.h>
#include <stddef.h>

#define SILLAGE_JOIN(a, b) SILLAGE_JOIN_(a, b)
#define SILLAGE_JOIN_(a, b) a##b
#define SILLAGE_QUOTE(...) SILLAGE_QUOTE_(__VA_ARGS__)
#define SILLAGE_QUOTE_(...) #__VA_ARGS__

#define SILLAGE_DEFAULT_LEVEL 13
#define SILLAGE_LAST_LEVEL 14

#define SILLAGE_UNUSED __attribute__((unused))
#define SILLAGE_HIDDEN __attribute__((visibility("hidden")))
#define SILLAGE_ONE_PER_OBJECT __attribute__((weak, visibility("hidden")))
#define SILLAGE_UNTRACED __attribute__((no_instrument_function))
#define SILLAGE_INLINE static inline __attribute__((always_inline, unused)) SILLAGE_UNTRACED

/* The first priority open to programs, so that their own constructors and destructors can fire. */
#define SILLAGE_CONSTRUCTOR static __attribute__((constructor(101))) SILLAGE_UNTRACED void
#define SILLAGE_DESTRUCTOR static __attribute__((destructor(101))) SILLAGE_UNTRACED void

/* Puts a variable in a list that the linker gathers, and that --gc-sections leaves alone. */
#if __has_attribute(retain)
#define SILLAGE_LISTED(list) __attribute__((section(#list), used, retain))
#define SILLAGE_LIST_FLAGS "awR"
#else
#define SILLAGE_LISTED(list) __attribute__((section(#list), used))
#define SILLAGE_LIST_FLAGS "aw"
#endif

/* Declares the bounds of such a list. The NULL entry makes sure that this object has one. */
#define SILLAGE_LIST(type, list)                            \
	extern type *const __start_##list[] SILLAGE_HIDDEN; \
	extern type *const __stop_##list[] SILLAGE_HIDDEN;  \
	static type *list##_entry SILLAGE_LISTED(list) = NULL

#define SILLAGE_IDLE_SITE(self, name, signature, provider)                      \
	{                                                                       \
		&(self).idle_at, 0, 0, NULL, NULL, NULL, NULL, name, signature, \
			&sillage_this_object, provider, NULL                    \
	}

#define SILLAGE_LAST_FIELD                      \
	{                                       \
		NULL, 0, 0, 0, 0, 0, NULL, NULL \
	}

/* Follows a call whose return address is recorded as the place of the tracepoint. */
#define SILLAGE_NO_TAIL_CALL() __asm__ __volatile__("")

#ifdef __cplusplus

#if __cplusplus < 201103L
#error "Tracepoints need C++11 or later"
#endif

extern "C++" {
#include <type_traits>

namespace sillage_internal
{
template <class T, bool = std::is_enum<T>::value> struct type_of {
	static constexpr uint8_t value = std::is_floating_point<T>::value ? SILLAGE_TYPE_FLOAT
					 : std::is_signed<T>::value	  ? SILLAGE_TYPE_SIGNED
									  : SILLAGE_TYPE_UNSIGNED;
};

template <class T> struct type_of<T, true> : type_of<typename std::underlying_type<T>::type> {
};

template <class T> SILLAGE_INLINE const void *address_of(const T &temporary)
{
	return &temporary;
}
} // namespace sillage_internal
}

#define SILLAGE_EXTERN_C extern "C"
#define SILLAGE_ASSERT static_assert
#define SILLAGE_TYPE_OF(type) ::sillage_internal::type_of<type>::value
#define SILLAGE_TEMPORARY(tag, ...) ::sillage_internal::address_of(tag{ __VA_ARGS__ })

#else

/* Values of __builtin_classify_type(); those below a pointer's are kinds of integer. */
#define SILLAGE_CLASS_POINTER 5
#define SILLAGE_CLASS_REAL 8
#define SILLAGE_CLASS_OF(type) __builtin_classify_type(*(__typeof__(type) *)0)
#define SILLAGE_IS_REAL(type) (SILLAGE_CLASS_OF(type) == SILLAGE_CLASS_REAL)
#define SILLAGE_IS_POINTER(type) (SILLAGE_CLASS_OF(type) == SILLAGE_CLASS_POINTER)
#define SILLAGE_NUMERIC(type) \
	__typeof__(__builtin_choose_expr(SILLAGE_IS_POINTER(type), 0U, (type)0))

#define SILLAGE_EXTERN_C extern
#define SILLAGE_ASSERT __extension__ _Static_assert
#define SILLAGE_TYPE_OF(type)                                    \
	(SILLAGE_IS_REAL(type)		   ? SILLAGE_TYPE_FLOAT  \
	 : (SILLAGE_NUMERIC(type)) - 1 < 1 ? SILLAGE_TYPE_SIGNED \
					   : SILLAGE_TYPE_UNSIGNED)
#define SILLAGE_TEMPORARY(tag, ...) (__extension__ & (struct tag){ __VA_ARGS__ })

#endif

SILLAGE_EXTERN_C struct sillage_object sillage_this_object SILLAGE_HIDDEN;
struct sillage_object sillage_this_object SILLAGE_ONE_PER_OBJECT __attribute__((used));

#endif
