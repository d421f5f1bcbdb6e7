#pragma once

// Windows' headers, without the macros that would replace ordinary names such as min and max.
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
// These need windows.h first.
#include <psapi.h>
#include <tlhelp32.h>
#endif
