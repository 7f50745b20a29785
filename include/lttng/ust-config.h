/* Programs include this to test LTTNG_UST_HAVE_SDT_INTEGRATION, which Sillage leaves undefined. */
