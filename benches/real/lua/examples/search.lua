-- Index of `key` in a sorted list, or -1.
function binary_search(list, key)
	local low, high = 1, #list
	while low <= high do
		local mid = (low + high) // 2
		if list[mid] == key then return mid end
		if list[mid] < key then
			low = mid + 1
		else
			high = mid - 1
		end
	end
	return -1
end
