/** @file
 * Programs, which are OpenCL C 1.2 built for one device on either backend, and their kernels.
 *
 * docs/language.md introduces the language. The sections below have its fine print.
 *
 * ## The source and the preprocessor
 *
 * A source is UTF-8 or any other superset of ASCII, with or without a byte order mark, and with any
 * line ends. Outside comments and strings it is ASCII. UTF-16 is refused. Messages call a source
 * that was given as a string `<source>`.
 *
 * The preprocessor is that of C99, with GNU's `args...` and `, ## __VA_ARGS__`. Its first error
 * ends the build. An include in double quotes is sought beside the file that has the line, and then
 * in each `-I` folder. One in angle brackets, and any include in a source that is a string, is
 * sought only in the folders. The current folder is searched only with `-I.`. Only regular files
 * are read, and none that is under a false condition.
 *
 * ## Predefined macros
 *
 * - `HETMEM_CUDA` or `HETMEM_OPENCL` is 1, on that backend.
 * - `__OPENCL_VERSION__` and `__OPENCL_C_VERSION__` are 120 on every device. `CL_VERSION_1_0`,
 *   `CL_VERSION_1_1` and `CL_VERSION_1_2` are 100, 110 and 120.
 * - `__ENDIAN_LITTLE__`, `cl_khr_byte_addressable_store` and the macros of the four extensions for
 *   32-bit atomics are 1. So is `__FAST_RELAXED_MATH__`, with its option.
 * - The constants `CLK_*`, `FLT_*`, `DBL_*` and `M_*`, the limits of the integers, `INFINITY`,
 *   `NAN`, `NULL` and `kernel_exec` are as in OpenCL 1.2.
 * - `__FILE__`, `__LINE__` and `__COUNTER__` are as in GCC. `__has_builtin(name)` is 0, so a source
 *   takes its portable branch.
 * - No macro of a driver or a vendor is defined, nor `__DATE__` or `__TIME__`.
 *
 * These are defined only on a device that has the feature. With no device, as in
 * hetmem_program_check() on a machine that has none, all of them are defined.
 * - With doubles: `cl_khr_fp64`, `DBL_MAX`, `DBL_MIN` and `DBL_EPSILON`.
 * - With both sets of 64-bit atomics: `cl_khr_int64_base_atomics` and
 *   `cl_khr_int64_extended_atomics`.
 * - With images: `__IMAGE_SUPPORT__`, and `cl_khr_3d_image_writes` if kernels can write those of
 *   rank 3.
 * - With fused multiply-add: `FP_FAST_FMAF`, and `FP_FAST_FMA` if it has doubles too.
 *
 * ## Pragmas and attributes
 *
 * `_Pragma` works too. Pragmas that are not listed here are ignored.
 * - `once` has the file read once, under any of its names. On Windows, a hard link counts as
 *   another file.
 * - `unroll`, `unroll N` and `nounroll` go to the backend's compiler. N may use macros and
 *   arithmetic, and with any other name in it the hint is dropped.
 * - `OPENCL FP_CONTRACT OFF` stops `a * b + c` from being fused, anywhere in the program.
 * - `OPENCL EXTENSION name : enable` is not needed for the extensions above. For any other it gives
 *   a warning, unless it is under a condition on the backend.
 * - `pack` works as in clang. A struct or union takes the limit that holds at its opening brace,
 *   even for a member with an `aligned` attribute.
 *
 * In `pack(N)`, no member is aligned to more than N bytes, where N is 1, 2, 4, 8 or 16 and may come
 * from a macro. `pack()` and `pack(0)` lift the limit, and `pack(show)` gives it in a warning.
 * `pack(push)` saves the limit, and `pack(pop)` restores the last one saved, or warns if there is
 * none. Either may go on with a label, to pop back to the push with that label, and then with an N
 * to set. Any other form is an error. So is the directive among a macro's arguments, where
 * `_Pragma` works, and packing round a native type that only the backend's compiler can read.
 *
 * The attributes `reqd_work_group_size`, `aligned(n)` and `packed` are obeyed. These are hints,
 * which a backend may drop: `work_group_size_hint`, `vec_type_hint`, `max_constant_size`,
 * `always_inline`, `noinline`, `flatten`, `unused`, `used`, `const`, `pure`, `nothrow`, `hot`,
 * `cold`, `deprecated`, `warn_unused_result` and `convergent`. On NVIDIA's GPUs, `noinline` is
 * always dropped. Any other attribute is refused, and so is `aligned` with no number, or with one
 * that lowers an alignment.
 *
 * ## Pointers with no address space
 *
 * A source that is right with `private` for all such pointers is read so, as in OpenCL C 1.2.
 * Otherwise the space is worked out when compiling:
 * - A variable, an array's items, and a function's parameter or result have one space for each way
 *   in which the function is called, wherever in it the pointer gets its value. Null suits any
 *   space.
 * - A member of a struct that is declared outside functions has one space in the whole program. For
 *   two spaces, declare two structs.
 * - A kernel's parameter must have its space written. With CUDA's spellings it is `global`, and so
 *   are the pointers in the structs that it reaches.
 * - A cast of a pointer has that pointer's space. So has a cast of an integer that the same
 *   expression makes from one, as in `(T *)((size_t)p + 16)`. For any other integer, and for the
 *   inner pointer of a `T **` that passes through `void *`, write the space.
 * - A pointer that native code gives, or passes in a statement that hetmem cannot parse, is
 *   `private`.
 *
 * A comparison of pointers to two spaces is refused.
 *
 * ## Further refusals
 *
 * These are refused on every backend, besides those in docs/language.md:
 * - an image or a sampler in an array, and either of those or an event in a struct or in `?:`;
 * - a sampler whose flags are not constant, or name no filter;
 * - a constant sampler where it is undefined: a linear one for integer texels, and a linear or
 *   normalised one for integer coordinates;
 * - in the initializer of `constant` data: a call, an operator on vectors, the value of a variable
 *   that is no scalar or of a part of one, and a pointer into that data itself (use a macro, write
 *   out the components, or use an index);
 * - `register`, GNU's `a ?: b` and `case 1 ... 3`, and a function that is declared inside another;
 * - a kernel parameter that holds a pointer which is not to `global` data, or is in a union or a
 *   packed struct;
 * - a call of a kernel that has `local` variables (make it a function that takes a `local`
 *   pointer);
 * - braces with fewer values than a vector has components (write `(float4)(0)`);
 * - a pointer to a packed member whose offset does not suit its type, or in an array or through a
 *   pointer, whose struct's size does not (copy the member, or point to it as `char`; if both suit,
 *   it is a warning);
 * - a jump into or out of a statement expression, and any `goto` or named label in one;
 * - `%F` in `printf`, and a format or a `%s` argument that is no string literal;
 * - names that begin with `_hm`, and a function called `main`.
 *
 * The words of C++, such as `class`, are free as names. A function, type or variable with a
 * built-in's name hides the built-in from there on.
 *
 * ## What the specification leaves open
 *
 * - `size_t` and pointers have 64 bits. An enum's type is `uint`, or `int` if a value is negative.
 * - Side effects in an expression happen from left to right, but those on the right of `=` come
 *   first. `x += f()` reads `x` after the call.
 * - An integer division by 0, or of the lowest value by -1, gives some value and has no other
 *   effect.
 * - `get_global_offset` is always 0.
 * - The output of `printf` may come as late as the next wait for the stream, or exit. A call with
 *   more than 32 values is printed in parts, between which other items may print. Each component
 *   and each `%%` counts as a value.
 * - `vstorea_half3` may write the fourth half of its place, which is padding.
 * - `FP_ILOGB0` is `INT_MIN`, and `FP_ILOGBNAN` is `INT_MAX`.
 * - The accuracy of the `native_*` functions, and `mul24` beyond 24 bits, differ between drivers.
 *
 * ## Real arithmetic
 *
 * A product that is an operand of `+`, `-`, `+=` or `-=` is fused with it. Of two products, the
 * left one is fused. Nothing is fused across statements, or through a variable, a conversion or a
 * unary `-`. A product of two constant scalars is rounded first.
 *
 * `atomic_add` works on `float` and `double` in `global` and `local` memory. Each addition has the
 * bits of `+`, with denormals, but their order is open. On NVIDIA's GPUs, adding a term below
 * 2^-101 to a `global` float is slower, so skip zeros where there are many.
 *
 * ## CUDA's spellings
 *
 * The built-in header `<hetmem/cuda_spellings.h>` defines these families of names:
 * - Qualifiers: `__global__`, `__device__` and `__host__` on functions, `__shared__`,
 *   `__constant__`, `__restrict__`, `__inline__`, `__forceinline__`, `__align__` and `long long`.
 *   It drops `extern "C"`, `__noinline__` and `__launch_bounds__`.
 * - Threads: `threadIdx`, `blockIdx`, `blockDim`, `gridDim`, `dim3`, `__syncthreads`,
 *   `__syncthreads_count`, `__syncthreads_and`, `__syncthreads_or` and `__threadfence_block`.
 * - Memory: `__ldg`, and the loads and stores with cache hints such as `__ldcs` and `__stcs`, for
 *   numbers and vectors.
 * - Atomics: `atomicAdd`, `atomicSub`, `atomicInc`, `atomicDec`, `atomicExch`, `atomicCAS`,
 *   `atomicMin`, `atomicMax`, `atomicAnd`, `atomicOr` and `atomicXor`.
 * - Vectors: `make_float2`, `make_float3`, `make_float4`, and the same for every other scalar.
 * - Integers: `min`, `umin`, `llmin`, `ullmin`, `max`, `umax`, `llmax`, `ullmax`, `abs`, `labs`,
 *   `llabs`, `__popc`, `__popcll`, `__clz`, `__clzll`, `__ffs`, `__ffsll`, `__brev`, `__brevll`,
 *   `__mul24`, `__umul24`, `__mulhi`, `__umulhi`, `__mul64hi`, `__umul64hi`, `__sad`, `__usad`,
 *   `__hadd`, `__uhadd`, `__rhadd`, `__urhadd`, `__byte_perm` and the funnel shifts.
 * - Maths: `sqrtf` and the other functions of C99 that OpenCL has, `lrint`, `lround`, `scalbn`,
 *   `rsqrtf`, `sincos`, the fast forms such as `__expf`, `__fdividef` and `__saturatef`.
 * - Rounding, in each of the modes `_rn`, `_rz`, `_ru` and `_rd`: `__fadd_rn`, `__fsub_rn`,
 *   `__fmul_rn`, `__fdiv_rn`, `__frcp_rn`, `__fsqrt_rn`, `__fmaf_rn`, `__dadd_rn`, `__dsub_rn`,
 *   `__dmul_rn`, `__ddiv_rn`, `__drcp_rn`, `__dsqrt_rn`, `__fma_rn`, and conversions such as
 *   `__float2int_rn`, `__ull2double_rz` and `__double2float_ru`. There is also `__frsqrt_rn`.
 * - Bits: casts such as `__float_as_int`, `__double2hiint`, `__double2loint` and
 *   `__hiloint2double`.
 * - Halves: `__half`, `half`, `__half2`, `half2`, `make_half2`, and conversions such as
 *   `__half2float`, `__double2half`, `__half_as_ushort`, `__floats2half2_rn`, `__half22float2` and
 *   `__low2float`. `__float2half`, `__int2half_rn`, `__half2int_rn` and their kin come in each
 *   mode. `vload_half` takes a pointer to `__half`.
 *
 * The intrinsics that round or convert give CUDA's bits on every driver, but for a NaN's sign and
 * payload. They are never fused, even under `-cl-mad-enable`. On OpenCL, that option then fuses
 * nothing in a program that has one such as `__fmul_rn` or `__fadd_rn`. On CUDA each is CUDA's own.
 * OpenCL does arithmetic in the modes other than to-nearest with integers, which takes tens to
 * hundreds of operations.
 *
 * `min` and `max` convert their arguments as an operator does, and pass over a NaN. `abs` takes
 * reals too, and keeps a signed type. As in C++, `sqrt(2)`, `pow(x, 2)` and `fmax(x, 0)` are
 * `double`, even for a `float x`. On a device with no doubles they are `float`.
 *
 * ## Native code
 *
 * - A name that hetmem does not know goes to the backend's compiler. Cast such a value before a
 *   built-in function gets it.
 * - A statement or declaration that hetmem cannot parse goes to the compiler as it stands. On CUDA
 *   it is then CUDA C++, with no OpenCL in it, but it sees the variables and types around it. What
 *   it declares is known only to other native code.
 * - In the translated text, vector types such as `float4` are hetmem's own, and CUDA's need a
 *   leading scope operator, of two colons. A packed struct's misaligned member is an array of
 *   bytes.
 * - A kernel with native code always runs in whole groups.
 *
 * ## Known faults of OpenCL drivers
 *
 * Where a driver's built-in function misses the specification, hetmem uses its own on that driver,
 * and backends/opencl/faults.c has the list. But for those below, no wrong result is known on CUDA,
 * NVIDIA 580, PoCL 3.1 and 7.1, Intel's CPU runtime 2026.2 or Oclgrind 21.10.
 *
 * - On PoCL 3.1 and 7.1, inside a branch or a loop that holds a barrier, some of a group's items
 *   must not `return` after that barrier while the others go on to statements beyond it. One item's
 *   condition can then decide for the whole group. Guard the remaining work with an `if` instead.
 * - PoCL can go wrong where a whole group branches, breaks or returns round a barrier. hetmem adds
 *   barriers there, but not in a function with a `goto`, native code or a variable that points to
 *   private memory. With them, one wrong result is known: on PoCL 7.1, in a reducing kernel that
 *   has loops with barriers in and after a branch.
 * - PoCL 7 can run code near a loop twice in a group that is one item wide. hetmem keeps it from
 *   that, except at a loop that is made with `goto`, or that a kernel with barriers returns from.
 * - PoCL's time to compile grows exponentially with the barriers that stand under conditions. Ten
 *   or so, counted after unrolling, can take it over half a minute.
 * - PoCL 7.1's compiler can crash, or take over 20 seconds, on a program that is full of packed and
 *   `volatile` structs.
 * - NVIDIA's OpenCL can take minutes to compile a program that is full of packed structs.
 * - rusticl 22.3 has no doubles, 64-bit atomics or fused multiply-add, and some functions flush
 *   subnormal floats. A pointer in `constant` data is refused. So are `get_image_channel_order` and
 *   `get_image_channel_data_type`, which can report another image's format there.
 * - rusticl 22.3's compiler can crash on a packed struct, on an initialized private `uchar[13]`
 *   with a variable index, on a private vector that is read as another type, and on a struct that
 *   is copied through a pointer cast from another type. After a struct's pointer is cast to the
 *   type of its first member, it can drop an offset or an index. It can copy a packed struct
 *   wrongly from `constant` to `local` memory, and miss a store to a packed member when the struct
 *   is then read as bytes.
 * - On Oclgrind 21.10, a pointer in `constant` data is refused. Programs are built unoptimized,
 *   since it cannot run all that its optimizer writes.
 *
 * ## Limits
 *
 * A source that passes one of these gives HETMEM_ERROR_BUILD as soon as it does. Below them,
 * hetmem's own time grows linearly with the source. The log stops at 10 errors and at 100 warnings.
 *
 * | What | Limit for one build |
 * |---|---|
 * | Source, counting a file each time that it is read | 16 MiB |
 * | Tokens after preprocessing | 4,194,304 |
 * | Tokens that macros handle, with one more for every 8 bytes of a long one | 16,777,216 |
 * | Depth of includes, of macros in arguments, and of a directive's condition | 256 |
 * | Searches of one folder for one include | 65,536 |
 * | Length of a name | 1,024 |
 * | Host memory | 2 GiB |
 * | Nesting of brackets | 240 |
 * | Nesting of statements and operators | 512 |
 * | Depth of calls to functions that are declared after their caller | 512 |
 * | Operators from an expression down to one operand, as in a long sum | 2,048 |
 * | Copies of one function, for the address spaces with which it is called | 64 |
 * | Tokens in such copies, beyond each function's first | 1,048,576 |
 * | Levels in a type | 64 |
 * | Members of a struct | 1,024 |
 * | An object's size | 2 GiB |
 * | Zeros that initializers add before their last items | 4,194,304 |
 * | A kernel's parameters | 256, of 3,984 bytes in all |
 *
 * An include guard or the pragma `once` saves a file from being read again. Among the zeros, a
 * vector counts each component, and a struct each level of braces. A value that is not constant,
 * given to a misaligned packed member, counts 16 for each byte. Each view or pointer in a struct
 * counts as one more parameter, and an OpenCL driver may take fewer bytes of parameters.
 *
 * ## The cache
 *
 * Compiled code is kept on disk, so only a program's first build on a machine runs the backend's
 * compiler. A change to the source, an include, the options, the device, the driver or hetmem gives
 * a new entry.
 *
 * - Each build reads the variables `HETMEM_CACHE_DIR` and `HETMEM_CACHE_MIB`. A size that is no
 *   number gives HETMEM_ERROR_INVALID.
 * - The default folder is `hetmem` under `$XDG_CACHE_HOME`, or else under `~/.cache`, which on
 *   macOS is `~/Library/Caches`. On Windows it is under `LOCALAPPDATA`.
 * - Processes can share the cache, and you can delete it at any time. hetmem touches only files
 *   named like `0123456789abcdef.hetmem` there. An entry that is damaged or cannot be written costs
 *   only a build.
 * - The cache holds code, so its folder and files are private. hetmem ignores a folder that another
 *   user owns, and an entry that another user could have written. A set-user-ID program has no
 *   cache.
 * - On PoCL, a program of more than eight kernels is left to PoCL's own cache, since exporting it
 *   would compile each kernel again.
 */
#ifndef HETMEM_PROGRAM_H
#define HETMEM_PROGRAM_H

#include <hetmem/device.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One source, built for one device. It keeps the device alive. */
typedef struct hetmem_program hetmem_program;

/** A kernel of a program, which it keeps alive. Threads may launch one at the same time. */
typedef struct hetmem_kernel hetmem_kernel;

/** Builds `source` for the device, or takes its code from the cache on disk. The caller releases
 * the program. It blocks while the compiler runs, and on CUDA it may wait for the device's running
 * kernels. A build has a stack of its own, and neither it nor a kernel sees the calling thread's
 * floating-point traps, rounding mode or flushing of denormals.
 *
 * `options` is NULL, or a list that ends in NULL. An entry holds one option, so nothing needs
 * quoting: "-Dreal=unsigned int", "-I/my kernels". These are the options:
 * - `-Dname`, `-Dname=value`, `-Dname(x)=value` and `-Uname` define and undefine macros, in order,
 *   and `-Ifolder` adds a folder for includes. The value may also be the next entry.
 * - `-w` drops warnings, and `-Werror` makes hetmem's own warnings errors.
 * - `-cl-single-precision-constant`, `-cl-denorms-are-zero`, `-cl-opt-disable`, `-cl-mad-enable`,
 *   `-cl-no-signed-zeros`, `-cl-unsafe-math-optimizations`, `-cl-finite-math-only` and
 *   `-cl-fast-relaxed-math` are as in OpenCL 1.2.
 * - `-hetmem-fast-divide-sqrt` allows OpenCL's looser bounds for `/` and `sqrt` of floats, which
 *   are otherwise correctly rounded where the device can do that. `-cl-unsafe-math-optimizations`
 *   and `-cl-fast-relaxed-math` imply it, and `-cl-fp32-correctly-rounded-divide-sqrt` overrules
 *   it, in any order.
 * - `-cl-std=CL1.0`, `-cl-std=CL1.1` and `-cl-std=CL1.2` only set `__OPENCL_C_VERSION__`. With
 *   `-cl-std=CL2.0` and `-cl-std=CL3.0`, the language and the version macros stay at 1.2, and what
 *   that lacks is refused where it is used.
 * - `-cl-kernel-arg-info` and `-cl-strict-aliasing` are accepted, and have no effect.
 *
 * It gives HETMEM_ERROR_BUILD if the source is wrong or not portable, and the message has the first
 * errors, each with its file and line. It gives HETMEM_ERROR_INVALID for any other option. It gives
 * HETMEM_ERROR_UNSUPPORTED if the code is not in the cache and there is no run-time compiler, and
 * the message says what to install. A kernel that takes an image also gives that on a device
 * without textures. */
HETMEM_API hetmem_status hetmem_program_build(hetmem_program **out, hetmem_device *device,
                                              const char *source, const char *const *options);

/** Builds the file at `path` as hetmem_program_build() builds a string. Its quoted includes are
 * sought beside it first. It gives HETMEM_ERROR_INVALID if the file cannot be read. */
HETMEM_API hetmem_status hetmem_program_build_file(hetmem_program **out, hetmem_device *device,
                                                   const char *path, const char *const *options);

/** Splits options that are written in one string, as `clBuildProgram()` takes them, into the list
 * that hetmem_program_build() takes. The caller releases the list with hetmem_options_release().
 * NULL gives an empty list.
 *
 * White space separates options, except between double quotes, which are dropped. A backslash
 * before a double quote makes that an ordinary character. Single quotes and other backslashes are
 * ordinary characters. So `-DT="unsigned int" -w` is two options.
 *
 * It gives HETMEM_ERROR_INVALID if a quote is not closed. It is the build that checks the options
 * themselves. */
HETMEM_API hetmem_status hetmem_options_split(const char ***out, const char *text);

/** Frees a list from hetmem_options_split() with its strings, and clears the pointer. */
HETMEM_API void hetmem_options_release(const char ***options);

/** Names one more folder in which to seek a run-time compiler, for the rest of the process. OpenCL
 * needs none, and ignores it. CUDA needs NVRTC, and the folder may hold that, or be the root of a
 * Toolkit, of a conda environment or of pip's packages. An empty name gives HETMEM_ERROR_INVALID.
 *
 * hetmem loads NVRTC at first need, and seeks it in this order:
 * - by the system's loader, which also finds a copy that another library has loaded;
 * - beside the CUDA runtime;
 * - under each folder given to this call, as Python's `sys.path` and `sys.prefix` are;
 * - under `$CUDA_HOME`, `$CUDA_PATH` and `/usr/local/cuda`. */
HETMEM_API hetmem_status hetmem_add_compiler_folder(const char *folder);

/** Returns the build's warnings, or "". The text is valid as long as the program. */
HETMEM_API const char *hetmem_program_log(const hetmem_program *program);

/** Returns the name of the program's kernel number `kernel`, counted from 0 in the order of the
 * source, or NULL past the last. The text is valid as long as the program. */
HETMEM_API const char *hetmem_program_kernel_name(const hetmem_program *program, size_t kernel);

/** Returns the name of that kernel's parameter number `parameter`, counted from 0, or NULL past the
 * last. The text is valid as long as the program. */
HETMEM_API const char *hetmem_program_parameter_name(const hetmem_program *program, size_t kernel,
                                                     size_t parameter);

/** Returns the type of that kernel's parameter number `parameter`, such as "global const float4 *",
 * or NULL past the last. The text is valid as long as the program. */
HETMEM_API const char *hetmem_program_parameter_type(const hetmem_program *program, size_t kernel,
                                                     size_t parameter);

/** Adds a reference, and returns `program`. */
HETMEM_API hetmem_program *hetmem_program_retain(hetmem_program *program);

/** Drops a reference, and clears the handle. Queued launches still run, and it does not wait for
 * them. On CUDA, the code stays on the device until a later build or hetmem_pool_trim(). */
HETMEM_API void hetmem_program_release(hetmem_program **program);

/** A callback for hetmem_program_check(). `log` has every warning and error, or is "". `translated`
 * is the text that was made for the backend's compiler, or NULL if the source was refused before
 * that. Both are valid until the callback returns. */
typedef void hetmem_program_report(void *context, const char *log, const char *translated);

/** Compiles a file as hetmem_program_build_file() does, with the same statuses, but needs no device
 * and leaves the cache alone. CUDA compiles it with NVRTC, and OpenCL with the default device's
 * compiler if there is a device. Unless `report` is NULL it is called once, on failure too. */
HETMEM_API hetmem_status hetmem_program_check(const char *path, const char *const *options,
                                              hetmem_program_report *report, void *context);

/** Finds a kernel by name. The caller releases it. On CUDA it may wait for the device's running
 * kernels. It gives HETMEM_ERROR_INVALID for an unknown name, and the message lists the names that
 * there are. */
HETMEM_API hetmem_status hetmem_kernel_get(hetmem_kernel **out, hetmem_program *program,
                                           const char *name);

/** Returns the most items that one group of this kernel can have on its device. On PoCL, that is as
 * many as have room for their private arrays on one thread's stack. */
HETMEM_API size_t hetmem_kernel_largest_group(const hetmem_kernel *kernel);

/** Tells whether the kernel may write to its argument number `index`, counted from 0. It may if the
 * parameter is a `global` pointer to what is not `const`, a reduction, or an image that is not
 * `read_only`. */
HETMEM_API bool hetmem_kernel_may_write(const hetmem_kernel *kernel, size_t index);

/** Adds a reference, and returns `kernel`. */
HETMEM_API hetmem_kernel *hetmem_kernel_retain(hetmem_kernel *kernel);

/** Drops a reference, and clears the handle. Queued launches still run, and it does not wait. */
HETMEM_API void hetmem_kernel_release(hetmem_kernel **kernel);

#ifdef __cplusplus
}
#endif

#endif
